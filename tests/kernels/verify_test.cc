// Verification against the truth, since no reference would draw the same samples.
#include "tests/kernels/rig.h"
#include "tests/support/views.h"

namespace ocula::test {
namespace {

using enum GeometricModel;
using Matches = std::vector<PointMatch>;

constexpr std::array kModels = {kSimilarity, kAffine, kHomography, kFundamental};

// In the second view, or Sampson's.
double Distance(const Matrix& m, GeometricModel model, const PointMatch& match) {
  const auto [x, y, u, v] = match;
  const double a = m[0] * x + m[1] * y + m[2], b = m[3] * x + m[4] * y + m[5],
               c = m[6] * x + m[7] * y + m[8];
  if (model != kFundamental) return std::hypot(a / c - u, b / c - v);
  return std::abs(a * u + b * v + c) /
         std::hypot(std::hypot(a, b), m[0] * u + m[3] * v + m[6], m[1] * u + m[4] * v + m[7]);
}

// The true ones have up to a pixel of noise, and come first.
Matches Scene(GeometricModel model, int true_ones, int false_ones, Random& random,
              double relief = 1) {
  Matches matches;
  for (int i = 0; i < true_ones + false_ones; ++i) {
    PointMatch& match =
        matches.emplace_back(i < true_ones ? TrueMatch(model, random, relief) : FalseMatch(random));
    for (const int axis : {2, 3}) match[axis] += random.Real(-1, 1);
  }
  return matches;
}

// It checks that the flags and counts follow from the matrix.
Geometry Verify(const Matches& matches, const VerifyOptions& options,
                const engine::DeviceTraits& traits) {
  const std::vector<Tensor> results = Rig::Shared().Run(Verifier(matches, options), traits);
  const Geometry found = GeometryOf(results[0], results[2], results[3]);
  const std::vector<int> flags = results[1].ToVector<int>();
  EXPECT_EQ(flags.size(), matches.size());
  EXPECT_EQ(std::ranges::count(flags, 1), found.inlier_count);
  for (size_t i = 0; i < flags.size(); ++i) {
    const double distance =
        found.matrix ? Distance(*found.matrix, options.model, matches[i]) : kInfinity;
    if (std::abs(distance - options.threshold) < 0.01) continue;
    EXPECT_EQ(flags[i], distance < options.threshold) << "match " << i;
  }
  return found;
}

// On matches that it has not seen.
double MeanError(const Geometry& found, GeometricModel model) {
  Random random(99);
  double sum = 0;
  for (int i = 0; i < 100; ++i)
    sum += found.matrix ? Distance(*found.matrix, model, TrueMatch(model, random)) : kInfinity;
  return sum / 100;
}

TEST(Verify, FindsEachModelAmongFalseMatches) {
  Random random(1);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    for (const GeometricModel model : kModels) {
      for (const auto& [true_ones, false_ones] :
           {std::pair(31, 0), {64, 65}, {300, model == kFundamental ? 400 : 1100}}) {
        SCOPED_TRACE(absl::StrCat("model ", model, ", ", true_ones, " and ", false_ones));
        const Geometry found = Verify(Scene(model, true_ones, false_ones, random), {model}, traits);
        EXPECT_GE(found.inlier_count, true_ones);
        // Least squares would give under half of this.
        EXPECT_LT(MeanError(found, model), 5 / std::sqrt(true_ones));
      }
    }
  }
}

TEST(Verify, ADominantPlaneLeavesTheFundamentalMatrixRight) {
  Random random(2);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    for (int trial = 0; trial < 3; ++trial) {
      Matches matches = Scene(kFundamental, 600, 150, random, 0);
      std::ranges::copy(Scene(kFundamental, 25, 0, random), std::back_inserter(matches));
      const Geometry found = Verify(matches, {kFundamental}, traits);
      EXPECT_LT(MeanError(found, kFundamental), 1);
      EXPECT_NEAR(found.plane_count, 600, 2);
    }
  }
}

TEST(Verify, DegenerateMatchesGiveNoModel) {
  Random random(3);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    for (const GeometricModel model : kModels) {
      std::map<std::string, Matches> cases = {{"none", {}},
                                              {"one", Scene(model, 1, 0, random)},
                                              {"too few", Scene(model, 9, 0, random)},
                                              {"few unrelated", Scene(model, 0, 20, random)},
                                              {"unrelated", Scene(model, 0, 900, random)}};
      const Matches three = Scene(model, 3, 0, random);
      for (int i = 0; i < 90; ++i) {
        const PointMatch any = FalseMatch(random);
        cases["repeated"].push_back(three[i % 3]);
        cases["to one point"].push_back({any[0], any[1], 5, 5});
        cases["to one cluster"].push_back({any[0], any[1], any[2] / 500, any[3] / 500});
        // A line does fix a similarity.
        if (model != kSimilarity)
          cases["collinear"].push_back(
              {any[0], any[0] / 2 + any[1] / 1000, 900 - any[0], any[0] / 3});
      }
      for (const auto& [name, matches] : cases)
        EXPECT_FALSE(Verify(matches, {.model = model, .max_iterations = 2000}, traits).matrix)
            << name << ", model " << static_cast<int>(model);
    }
  }
}

TEST(Verify, GivesTheSameBytesInAnyBatch) {
  Random random(4);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    std::vector<engine::Planner> planners(3);
    for (engine::Planner& planner : planners)
      planner = Verifier(Scene(kFundamental, 100, random.Between(50, 150), random), {kFundamental});
    const std::vector<engine::JobResult> batch = Rig::Shared().RunBatch(planners, traits);
    for (size_t i = 0; i < planners.size(); ++i) {
      const std::vector<Tensor> alone = Rig::Shared().Run(planners[i], traits);
      for (size_t j = 0; j < alone.size(); ++j) EXPECT_TRUE(Same(batch[i].tensors[j], alone[j]));
    }
  }
}

}  // namespace
}  // namespace ocula::test
