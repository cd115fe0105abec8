#include <algorithm>
#include <climits>
#include <cmath>

#include "engine/ops/match/select.h"
#include "tests/kernels/search_rig.h"

namespace ocula::test {
namespace {

using enum ElementType;
using enum Norm;

engine::TrainSet Inline(const std::vector<Tensor>& images, int64_t workspace_bytes = 1 << 30) {
  return Must(engine::InlineTrainSet(images, workspace_bytes));
}

engine::MatchList Find(const engine::DeviceTraits& traits, const Tensor& query,
                       const engine::TrainSet& train, const MatchOptions& options,
                       const MatchFilter& filter = {}) {
  engine::JobRunner runner = RunnerFor(traits);
  return Must(engine::FindMatches({query}, train, options, filter, runner))[0];
}

void ExpectExact(const Tensor& query, const std::vector<Tensor>& train, const MatchOptions& options,
                 const MatchFilter& filter = {}) {
  const auto expected = reference::FindMatches(query, train, options, filter);
  int variant = 0;
  for (const engine::DeviceTraits& traits : MatchVariants()) {
    ASSERT_TRUE(
        SameMatches(Find(traits, query, Inline(train), options, filter), expected, options.norm))
        << query.spec().ToString() << ", norm " << static_cast<int>(options.norm) << ", variant "
        << variant;
    ++variant;
  }
}

// Rows may swap only where their distances are within the tolerance.
void ExpectNearlyExact(const Tensor& query, const Tensor& train, Norm norm, int k) {
  const auto ranked = reference::RankRows(query, {train}, norm);
  for (const engine::DeviceTraits& traits : MatchVariants()) {
    const engine::MatchList found = Find(traits, query, Inline({train}), {norm, k});
    ASSERT_EQ(found.size(), std::ssize(ranked) * k);
    for (int64_t i = 0; i < found.size(); ++i) {
      const auto& all = ranked[found.queries[i]];
      const float expected = all[i % k].Distance(norm);
      ASSERT_NEAR(found.distances[i], expected, 1e-5 * expected) << query.spec().ToString();
      ASSERT_NEAR(std::ranges::find(all, found.rows[i], &reference::Match::row)->Distance(norm),
                  expected, 1e-5 * expected);
    }
  }
}

MatchOptions RandomMode(Random& random, Norm norm, float radius) {
  MatchOptions options{norm};
  const int mode = random.Between(0, 4);
  if (mode == 0 || random.OneIn(4)) options.radius = random.Pick({0.0F, radius, radius, INFINITY});
  if (mode == 1 || mode == 2) options.k = random.Pick({1, 2, 2, 7, 33, 1024});
  if (mode == 3) options.ratio = random.Pick({0.8, 0.99, 1.0});
  options.ratio_across_images = mode == 3 && random.OneIn(2);
  options.cross_check = mode == 4 || (mode == 3 && random.OneIn(2));
  return options;
}

MatchFilter RandomFilter(Random& random, int64_t queries, const std::vector<Tensor>& train) {
  MatchFilter filter;
  if (random.OneIn(5)) filter.include = {{1, 2}, {random.Between(0, 3)}};
  if (random.OneIn(5)) filter.exclude = {{1, random.Between(1, 3)}};
  for (int image = 0; image < std::ssize(train); ++image) {
    if (!random.OneIn(4)) continue;
    filter.masks[image] =
        random.Integers(kUint8, {queries, train[image].spec().rows()}, 0, random.Pick({0, 1, 9}));
  }
  return filter;
}

// Each case has its own type and norm, since each of those compiles its own kernels.
struct ExactCase {
  ElementType type;
  Norm norm;
  int least, most;
  int cases;
};

class ExactMatching : public testing::TestWithParam<ExactCase> {};

TEST_P(ExactMatching, EveryModeEqualsTheReference) {
  const auto [type, norm, least, most, cases] = GetParam();
  Random random(static_cast<int>(type) * 10 + static_cast<int>(norm));
  for (int i = 0; i < cases; ++i) {
    SCOPED_TRACE(i);
    const int length = random.Pick({1, 3, 16, 17, 32, 61, 65, 128, 130});
    // Two values make ties everywhere.
    const int top = random.Pick({least + 1, most});
    const Tensor query = random.Integers(type, {random.Pick({1, 7, 31, 65}), length}, least, top);
    std::vector<Tensor> train(random.Between(1, 4));
    for (Tensor& image : train) {
      image = random.Integers(type, {random.Pick({0, 1, 31, 64, 331}), length}, least, top);
    }
    const auto nearest = reference::RankRows(query, train, norm)[0];
    const float radius = nearest.empty() ? 1 : nearest[nearest.size() / 20].Distance(norm);
    const MatchOptions options = RandomMode(random, norm, radius);
    ExpectExact(query, train, options, RandomFilter(random, query.spec().rows(), train));
  }
}

INSTANTIATE_TEST_SUITE_P(
    MatchKernels, ExactMatching,
    testing::Values(ExactCase{kUint8, kL2, 0, 255, 30}, ExactCase{kFloat32, kL2Squared, 0, 255, 8},
                    ExactCase{kUint8, kL1, 0, 255, 10}, ExactCase{kUint8, kHamming, 0, 255, 20},
                    ExactCase{kUint8, kHamming2, 0, 255, 8}, ExactCase{kUint16, kL2, 0, 65535, 8},
                    ExactCase{kUint16, kHamming, 0, 65535, 4},
                    ExactCase{kInt16, kL2Squared, -32768, 32767, 8},
                    ExactCase{kInt16, kL1, -32768, 32767, 8},
                    ExactCase{kInt32, kL1, INT_MIN, INT_MAX, 8},
                    ExactCase{kInt32, kHamming2, INT_MIN, INT_MAX, 4},
                    // Not bytes, but small enough that float32 sums them exactly.
                    ExactCase{kFloat32, kL2, -100, 100, 20}, ExactCase{kFloat32, kL1, -100, 100, 8},
                    ExactCase{kInt32, kL2, -100, 100, 6}));

TEST(MatchKernels, TheLargestSumsAreOrderedExactly) {
  // Float32 cannot tell these rows apart.
  constexpr int64_t kLength = 4096, kRows = 40, kQueries = 6;
  for (const auto& [type, norm, least, most, unused] :
       {ExactCase{kFloat32, kL2Squared, 0, 255}, ExactCase{kUint8, kL2, 0, 255},
        ExactCase{kUint16, kL2, 0, 65535}, ExactCase{kInt32, kL1, INT_MIN, INT_MAX}}) {
    std::vector<double> rows(kRows * kLength, most);
    for (int64_t row = 0; row < kRows; ++row) {
      for (int64_t i = 0; i < kRows; ++i) rows[row * kLength + i] = least + (i > row ? 1 : 0);
    }
    ExpectExact(
        MakeTensor(type, {kQueries, kLength}, std::vector<double>(kQueries * kLength, least)),
        {MakeTensor(type, {kRows, kLength}, rows)}, {norm, 2});
  }
}

// Their products are too large for float32 to add exactly, and their distances are tiny.
TEST(MatchKernels, LongRowsOfLargeBytesAreOrderedExactly) {
  Random random(10);
  for (const int length : {258, 259, 2000}) {
    const Tensor query = random.Integers(kUint8, {6, length}, 254, 255);
    ExpectExact(query, {random.Integers(kUint8, {150, length}, 254, 255)}, {kL2Squared, 2});
  }
}

// A mask hides most of the rows that the bounds promise, so every round of selection is needed.
TEST(MatchKernels, ManyNeighboursAreFoundAmongManyBlocks) {
  Random random(11);
  constexpr int64_t kQueries = 17, kRows = 4500;
  const Tensor query = random.Image(kUint8, {kQueries, 8});
  const Tensor train = random.Image(kUint8, {kRows, 8});
  const MatchFilter masked{.masks = {{0, random.Integers(kUint8, {kQueries, kRows}, 0, 1)}}};
  for (const int k : {64, 65, 500}) {
    ExpectExact(query, {train}, {kL2, k});
    ExpectExact(query, {train}, {kL2, k}, masked);
  }
}

TEST(MatchKernels, OtherFloatsAreWithinTolerance) {
  Random random(2);
  for (const int length : {1, 5, 32, 128, 257, 4096}) {
    for (const auto& [type, norm] : {std::pair(kFloat32, kL2), {kFloat32, kL1}, {kInt32, kL2}}) {
      const Tensor query = random.Image(type, {7, length});
      ExpectNearlyExact(query, random.Image(type, {length > 1000 ? 50 : 300, length}), norm, 3);
    }
  }
}

// Where an expanded square would cancel, or a bound could be a little too high.
TEST(MatchKernels, FloatsOfAnyScaleAndOffsetAreFound) {
  Random random(3);
  for (const auto& [offset, spread] : {std::pair(1e4, 1.0),
                                       {1.999, 0.02},
                                       {-1.0009, 0.1},
                                       {0.0, 1e-16},
                                       {3e18, 1e18},
                                       {1e22, 1e17}}) {
    const auto cloud = [&](int64_t rows) {
      std::vector<double> values(rows * 12);
      for (double& value : values) value = offset + random.Real(-spread, spread);
      return MakeTensor(kFloat32, {rows, 12}, values);
    };
    const Tensor query = cloud(20);
    ExpectNearlyExact(query, cloud(500), kL2, 2);
  }
}

TEST(MatchKernels, DistancesThatAreNotFiniteNeverMatch) {
  std::vector<double> values;
  for (int i = 0; i < 20; ++i) values.insert(values.end(), {NAN, i + 0.5, -NAN, INFINITY, 1e30});
  const Tensor rows = MakeTensor(kFloat32, {std::ssize(values), 1}, values);
  ExpectExact(rows, {rows}, {.k = 2});
  ExpectExact(rows, {rows}, {.radius = INFINITY});
  ExpectExact(rows, {rows}, {.cross_check = true});
}

TEST(MatchKernels, RowsBeyondOneSliceAreSearched) {
  constexpr int64_t kRows = (1 << 20) + 77;
  std::vector<double> values(kRows, 9);
  values[5] = values[kRows - 2] = 1;
  values[kRows - 1] = 0;
  // These have the longest sums, and so the shortest slices.
  ExpectExact(MakeTensor(kInt32, {1, 1}, {0}), {MakeTensor(kInt32, {kRows, 1}, values)}, {kL1, 4});
  ExpectExact(MakeTensor(kUint8, {1, 1}, {0}), {MakeTensor(kUint8, {kRows, 1}, values)}, {kL1, 4});
}

TEST(MatchKernels, AFewQueriesAreSlicedAcrossTheDevice) {
  Random random(4);
  const Tensor query = random.Integers(kUint8, {7, 4}, 0, 7);
  const std::vector<Tensor> train = {random.Integers(kUint8, {5000, 4}, 0, 7),
                                     random.Integers(kUint8, {4001, 4}, 0, 7)};
  ExpectExact(query, train, {.k = 10});
  ExpectExact(query, train, {.radius = 3});
}

TEST(MatchKernels, TheDistanceMatrixIsInfiniteWhereNothingCanMatch) {
  Random random(5);
  for (const auto& [type, norm] : {std::pair(kFloat32, kL2), {kUint8, kHamming}, {kInt16, kL1}}) {
    const int least = type == kUint8 ? 0 : -99;
    const Tensor query = random.Integers(type, {19, 21}, least, 99);
    std::vector<Tensor> train;
    for (const int rows : {70, 3, 0, 131})
      train.push_back(random.Integers(type, {rows, 21}, least, 99));
    const MatchFilter filter{.exclude = {{1, 2}},
                             .masks = {{3, random.Integers(kUint8, {19, 131}, 0, 1)}}};
    std::vector<double> expected(size_t{19} * 201, INFINITY);
    for (const auto& matches : reference::RankRows(query, train, norm, filter)) {
      for (const reference::Match& match : matches) {
        expected[match.query * 201 + (match.image == 3 ? 70 : 0) + match.row] =
            match.Distance(norm);
      }
    }
    CachedImages in_passes(train, 2048);
    for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
      for (const engine::TrainSet& set : {Inline(train), in_passes.train}) {
        engine::JobRunner runner = RunnerFor(traits);
        const auto matrix = Must(engine::MeasureDistances(query, set, norm, filter, runner));
        EXPECT_TRUE(Same(matrix.distances, MakeTensor(kFloat32, {19, 201}, expected)));
        EXPECT_EQ(std::ranges::count(matrix.images.ToVector<int>(), 3), 131);
      }
    }
  }
}

TEST(MatchKernels, LittleMemoryChangesNoAnswer) {
  Random random(6);
  for (int i = 0; i < 25; ++i) {
    SCOPED_TRACE(i);
    const Tensor query = random.Integers(kUint8, {9, 20}, 0, 3);
    std::vector<Tensor> train(5);
    for (Tensor& image : train)
      image = random.Integers(kUint8, {random.Pick({0, 9, 200}), 20}, 0, 3);
    const MatchOptions options = RandomMode(random, kL2, 6);
    const MatchFilter filter = RandomFilter(random, 9, train);
    const auto expected = reference::FindMatches(query, train, options, filter);
    CachedImages cached(train, 8192);
    // The second search starts with what the first left on the device.
    for (int search = 0; search < 2; ++search) {
      EXPECT_TRUE(SameMatches(Find(Rig::Shared().traits(), query, cached.train, options, filter),
                              expected, kL2));
    }
  }
}

TEST(MatchKernels, ALargeTableOfBoundsIsMadeInWaves) {
  Random random(7);
  const Tensor query = random.Image(kUint8, {700, 4}), train = random.Image(kUint8, {2000, 4});
  const auto expected = reference::FindMatches(query, {train}, {kL1, 2});
  for (engine::DeviceTraits traits : Rig::Shared().variants()) {
    traits.max_workspace_bytes = 400'000;
    EXPECT_TRUE(SameMatches(Find(traits, query, Inline({train}), {kL1, 2}), expected, kL1));
  }
}

TEST(MatchKernels, QueriesThatShareAPassGetTheirOwnAnswers) {
  Random random(8);
  const std::vector<Tensor> train = {random.Integers(kUint8, {300, 8}, 0, 3),
                                     random.Integers(kUint8, {50, 8}, 0, 3)};
  for (int i = 0; i < 15; ++i) {
    std::vector<Tensor> queries;
    for (const int rows : {1, 40, 1, 13})
      queries.push_back(random.Integers(kUint8, {rows, 8}, 0, 3));
    const MatchOptions options = RandomMode(random, kL2, 2);
    engine::JobRunner runner = RunnerFor(Rig::Shared().traits());
    const auto found = Must(engine::FindMatches(queries, Inline(train), options, {}, runner));
    for (size_t own = 0; own < queries.size(); ++own) {
      EXPECT_TRUE(
          SameMatches(found[own], reference::FindMatches(queries[own], train, options), kL2));
    }
  }
}

TEST(MatchKernels, BatchingChangesNothing) {
  Random random(9);
  std::vector<engine::Planner> planners;
  for (int k = 1; k <= 4; ++k) {
    const int length = random.Between(65, 100);
    const Tensor query = random.Image(kFloat32, {random.Between(16, 100), length});
    const Tensor train = random.Image(kFloat32, {random.Between(100, 300), length});
    planners.emplace_back([=](engine::PlanBuilder& plan) {
      const engine::match::Metric metric(kFloat32, length, kL2);
      engine::match::Packer packer(plan, metric);
      const auto queries = packer.Pack(plan.Upload(query)), rows = packer.Pack(plan.Upload(train));
      PlanNearest(plan, metric, {{queries, {{rows}, {queries, rows.count}}, k, metric.MaxSum()}})[0]
          .ReadBack(plan);
      return absl::OkStatus();
    });
  }
  const auto flatten = [](const std::vector<Tensor>& lists) {
    const engine::match::Neighbours found = engine::match::ReadNearest(lists[0], lists[1], 4);
    std::vector<std::pair<uint64_t, int>> flat;
    for (int query = 0; query < found.queries(); ++query) {
      for (const auto& [sum, position] : found.of(query)) flat.emplace_back(sum, position);
    }
    return flat;
  };
  for (const engine::DeviceTraits& traits : MatchVariants()) {
    const auto batched = Rig::Shared().RunBatch(planners, traits);
    for (size_t job = 0; job < planners.size(); ++job) {
      EXPECT_EQ(flatten(batched[job].tensors), flatten(Rig::Shared().Run(planners[job], traits)));
    }
  }
}

}  // namespace
}  // namespace ocula::test
