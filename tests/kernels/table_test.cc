#include "engine/ops/table/table.h"

#include <numeric>

#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

namespace table = engine::table;

// Either side of a GPU's tile, of a span, of a CPU's strip, and of one merge.
constexpr std::array kCapacities = {0, 1, 2, 255, 2047, 2048, 2049, 8193, 32769, 140'000};

engine::DeviceTensor Counted(engine::PlanBuilder& plan, const Tensor& rows, int filled) {
  engine::DeviceTensor counted = plan.Upload(rows);
  if (filled < counted.height()) counted.count = plan.Constant(std::vector{filled});
  return counted;
}

int SomeOf(int capacity, Random& random) {
  return random.Pick({capacity, random.Between(0, capacity), std::min(capacity, 3), 0});
}

TEST(TableKernels, ScanAndCompactInOrder) {
  Random random(1);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    for (const int capacity : kCapacities) {
      const int filled = SomeOf(capacity, random);
      const Tensor values = random.Integers(ElementType::kInt32, {capacity}, 0, 9);
      const Tensor flags = random.Integers(ElementType::kInt32, {capacity}, 0, 1);
      const std::vector<Tensor> results = Rig::Shared().Run(
          [&](engine::PlanBuilder& plan) {
            const table::Scan scan = table::PlanScans(plan, {Counted(plan, values, filled)})[0];
            plan.Download(scan.starts);
            plan.Download({{ElementType::kInt32, {1}}, scan.total});
            plan.Download(table::PlanCompactions(plan, {Counted(plan, flags, filled)})[0]);
            return absl::OkStatus();
          },
          traits);

      const std::vector<int> numbers = values.Slice(0, filled).ToVector<int>();
      std::vector<int> starts(filled), ones;
      std::exclusive_scan(numbers.begin(), numbers.end(), starts.begin(), 0);
      const std::vector<int> is_one = flags.ToVector<int>();
      for (int i = 0; i < filled; ++i) {
        if (is_one[i] == 1) ones.push_back(i);
      }
      SCOPED_TRACE(absl::StrCat(filled, " of ", capacity));
      EXPECT_EQ(results[0].ToVector<int>(), starts);
      EXPECT_EQ(results[1].ToVector<int>()[0], std::reduce(numbers.begin(), numbers.end()));
      EXPECT_EQ(results[2].ToVector<int>(), ones);
    }
  }
}

TEST(TableKernels, SortsAreStableAndShareLaunches) {
  struct Case {
    std::vector<int64_t> keys;
    int filled, most;
  };
  Random random(2);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    std::vector<Case> cases;
    for (const int capacity : kCapacities) {
      const int spread = random.Pick({1, 50, 1 << 30});
      std::vector<int64_t> keys(capacity);
      for (int64_t& key : keys) key = int64_t{random.Between(-spread, spread)} * ((1LL << 32) + 1);
      cases.push_back({keys, random.OneIn(2) ? capacity : SomeOf(capacity, random),
                       random.Pick({1, 7, 3000, 1 << 20})});
    }
    const std::vector<Tensor> results = Rig::Shared().Run(
        [&](engine::PlanBuilder& plan) {
          std::vector<table::Sort> sorts;
          sorts.reserve(cases.size());
          for (const auto& [keys, filled, most] : cases)
            sorts.push_back(
                {Counted(plan, Must(Tensor::FromVector({std::ssize(keys)}, keys)), filled), most});
          for (const table::Sorted& sorted : table::PlanSorts(plan, sorts)) {
            plan.Download(sorted.order);
            plan.Download(sorted.keys);
          }
          return absl::OkStatus();
        },
        traits);

    for (size_t i = 0; i < cases.size(); ++i) {
      const Case& each = cases[i];
      std::vector<int> order(each.filled);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](int index) {
        return std::pair(static_cast<uint64_t>(each.keys[index]), index);
      });
      order.resize(std::min(each.filled, each.most));
      std::vector<int64_t> keys(order.size());
      std::ranges::transform(order, keys.begin(), [&](int index) { return each.keys[index]; });
      SCOPED_TRACE(absl::StrCat(each.most, " of ", each.filled, " of ", each.keys.size()));
      EXPECT_EQ(results[2 * i].ToVector<int>(), order);
      EXPECT_EQ(results[2 * i + 1].ToVector<int64_t>(), keys);
    }
  }
}

TEST(TableKernels, GatherTakesRowsOfAnyType) {
  using enum ElementType;
  Random random(3);
  const std::vector<Tensor> columns = {
      random.Image(kUint8, {99}),    random.Image(kInt16, {99}),
      random.Image(kFloat32, {99}),  random.Image(kFloat64, {99}),
      random.Image(kUint8, {99, 3}), random.Image(kFloat32, {99, 130})};
  // So many rows of the last have a transfer of their own.
  const Tensor order = random.Integers(kInt32, {900}, 0, 98);
  const std::vector<int> picked = order.Slice(0, 777).ToVector<int>();
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    const std::vector<Tensor> results = Rig::Shared().Run(
        [&](engine::PlanBuilder& plan) {
          table::Gather gather{Counted(plan, order, 777)};
          for (const Tensor& column : columns) gather.columns.push_back(plan.Upload(column));
          const table::Columns gathered = table::PlanGathers(plan, {gather})[0];
          for (const engine::DeviceTensor& column : gathered) plan.Download(column);
          return absl::OkStatus();
        },
        traits);
    for (size_t i = 0; i < columns.size(); ++i) {
      std::string rows;
      for (const int row : picked) rows += columns[i].Slice(row, 1).ToBytes();
      EXPECT_TRUE(results[i].ToBytes() == rows) << columns[i].spec().ToString();
    }
  }
}

}  // namespace
}  // namespace ocula::test
