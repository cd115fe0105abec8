#include <algorithm>
#include <cmath>

#include "tests/kernels/rig.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

// With a tolerance, rows may swap only where their distances are that close.
void ExpectNearest(const Tensor& query, const std::vector<Tensor>& train,
                   const MatchOptions& options, double tolerance = 0) {
  const auto ranked = reference::RankRows(query, train, options.norm);
  const auto distance_of = [&](const reference::Neighbour& neighbour) {
    const auto sum = static_cast<float>(neighbour.sum);
    return options.norm == Norm::kL2 ? std::sqrt(sum) : sum;
  };
  int64_t total_rows = 0;
  for (const Tensor& image : train) total_rows += image.spec().rows();
  const size_t places = std::min<int64_t>(options.k, total_rows);

  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    const auto results = Rig::Shared().Run(engine::MatchPlanner(query, train, options), traits);
    const auto images = results[0].ToVector<int>();
    const auto rows = results[1].ToVector<int>();
    const auto distances = results[2].ToVector<float>();
    ASSERT_EQ(rows.size(), ranked.size() * places);
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::vector<reference::Neighbour>& all = ranked[i / places];
      if (i % places >= all.size()) {
        ASSERT_EQ(rows[i], -1);
        continue;
      }
      const auto found = std::ranges::find_if(
          all, [&](const auto& each) { return each.image == images[i] && each.row == rows[i]; });
      ASSERT_NE(found, all.end()) << query.spec().ToString() << ", place " << i;
      const float expected = distance_of(all[i % places]);
      ASSERT_TRUE(tolerance > 0 || *found == all[i % places])
          << query.spec().ToString() << ", place " << i;
      ASSERT_NEAR(distance_of(*found), expected, tolerance * expected);
      ASSERT_NEAR(distances[i], expected, tolerance * expected);
    }
  }
}

TEST(MatchKernels, ByteValuedDescriptorsMatchExactlyWithManyTies) {
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    const Norm norm = random.Pick({Norm::kL2, Norm::kL2Squared, Norm::kHamming});
    const auto type =
        norm == Norm::kHamming || random.OneIn(2) ? ElementType::kUint8 : ElementType::kFloat32;
    const int length = random.Pick({1, 3, 16, 17, 32, 61, 64, 65, 128});
    const int most = random.Pick({1, 255});
    std::vector<Tensor> train(random.Between(1, 3));
    for (Tensor& image : train)
      image = random.Integers(type, {random.Pick({0, 1, 63, 64, 65, 331}), length}, 0, most);
    const Tensor query = random.Integers(type, {random.Pick({1, 63, 65, 130}), length}, 0, most);
    ExpectNearest(query, train, {norm, random.Pick({1, 2, 7, 100, 1024})});
  }
}

TEST(MatchKernels, LongByteValuedFloatsAreOrderedByTheExactSum) {
  // The sums are near 2^28, where float32 cannot tell these rows apart.
  constexpr int64_t kLength = 4096;
  std::vector<double> rows(4 * kLength, 255);
  for (int row = 0; row < 4; ++row) {
    for (int i = 0; i < 4; ++i) rows[(row + 1) * kLength - 1 - i] = i < 3 - row ? 1 : 0;
  }
  for (const auto type : {ElementType::kFloat32, ElementType::kUint8}) {
    ExpectNearest(MakeTensor(type, {1, kLength}, std::vector<double>(kLength)),
                  {MakeTensor(type, {4, kLength}, rows)}, {Norm::kL2Squared, 4});
  }
}

TEST(MatchKernels, OtherFloatsAreWithinTolerance) {
  Random random(2);
  for (const int length : {1, 5, 128, 257, 4096}) {
    const Tensor query = random.Image(ElementType::kFloat32, {9, length});
    ExpectNearest(query, {random.Image(ElementType::kFloat32, {200, length})}, {.k = 10}, 1e-5);
  }
}

TEST(MatchKernels, DistancesThatAreNotFiniteNeverMatch) {
  const Tensor rows = MakeTensor(ElementType::kFloat32, {5, 1}, {NAN, 4, -NAN, INFINITY, 1});
  ExpectNearest(rows, {rows}, {.k = 5});
}

}  // namespace
}  // namespace ocula::test
