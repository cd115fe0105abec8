// Matches that are finished on the device, against those that the host finishes.
#include "engine/ops/match/step.h"
#include "tests/kernels/search_rig.h"

namespace ocula::test {
namespace {

struct Side {
  engine::DeviceTensor Place(engine::PlanBuilder& plan) const {
    engine::DeviceTensor placed = plan.Upload(rows);
    if (filled < placed.height()) placed.count = plan.Constant(std::vector{filled});
    return placed;
  }

  Tensor rows;
  int filled = 0;
};

void ExpectSameAsHost(const Side& query, const Side& train, const MatchOptions& options,
                      const engine::DeviceTraits& traits) {
  const std::vector<Tensor> found = Rig::Shared().Run(
      [&](engine::PlanBuilder& plan) {
        const auto [queries, images, rows, distances] =
            Must(engine::match::PlanMatch(plan, query.Place(plan), train.Place(plan), options));
        for (const auto& column : {queries, images, rows, distances}) plan.Download(column);
        return absl::OkStatus();
      },
      traits);
  engine::JobRunner runner = RunnerFor(traits);
  const auto images = Must(engine::InlineTrainSet({train.rows.Slice(0, train.filled)}, 1 << 28));
  const engine::MatchList expected =
      Must(FindMatches({query.rows.Slice(0, query.filled)}, images, options, {}, runner))[0];
  EXPECT_EQ(found[0].ToVector<int>(), expected.queries);
  EXPECT_EQ(found[1].ToVector<int>(), expected.images);
  EXPECT_EQ(found[2].ToVector<int>(), expected.rows);
  EXPECT_EQ(found[3].ToVector<float>(), expected.distances);
}

TEST(MatchStep, EqualsTheHostsRulesOnCountedRows) {
  Random random(1);
  for (const engine::DeviceTraits& traits : MatchVariants()) {
    for (int trial = 0; trial < 24; ++trial) {
      const Norm norm = random.Pick({Norm::kL2, Norm::kHamming});
      const int length = norm == Norm::kL2 ? 128 : 32;
      const auto side = [&](int capacity) {
        return Side{random.Integers(ElementType::kUint8, {capacity, length}, 0, 1),
                    random.Pick({capacity, capacity, random.Between(0, capacity), capacity / 9})};
      };
      // Few queries cut many rows into slices.
      const Side query = side(random.Pick({1, 3, 70, 300})),
                 train = side(random.Pick({1, 2, 200, 9000}));
      MatchOptions options{.norm = norm, .cross_check = random.OneIn(3)};
      if (random.OneIn(2)) options.ratio = random.Pick({0.9, 0.99, 1.0});
      if (!options.ratio && !options.cross_check) options.k = random.Pick({1, 2, 40});
      if (random.OneIn(3)) options.radius = 7;
      SCOPED_TRACE(absl::StrCat("trial ", trial, ": ", query.filled, " by ", train.filled));
      ExpectSameAsHost(query, train, options, traits);
    }
  }
}

// Each query is `near` from one row and `far` from the next. Whether 3 < 0.1 * 30 turns on
// rounding.
TEST(MatchStep, RatiosThatTieRoundAsFloat64Does) {
  std::vector<double> queries, rows;
  for (int far = 1, base = 0; far <= 60; ++far) {
    for (int near = 0; near <= far; ++near, base += 200) {
      queries.push_back(base + 0.5);
      rows.insert(rows.end(), {base + 0.5 + near, base + 0.5 - far});
    }
  }
  const auto side = [](const std::vector<double>& values) {
    return Side{MakeTensor(ElementType::kFloat32, {std::ssize(values), 1}, values),
                static_cast<int>(values.size())};
  };
  for (const double ratio : {1e-300, 0.05, 0.1, 1.0 / 3, 0.55, 0.6, 0.7, 0.75, 0.8, 1.0}) {
    SCOPED_TRACE(ratio);
    ExpectSameAsHost(side(queries), side(rows), {.norm = Norm::kL1, .ratio = ratio},
                     Rig::Shared().traits());
  }
}

}  // namespace
}  // namespace ocula::test
