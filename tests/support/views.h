// Matches between two made-up views, whose true model is known.
#pragma once

#include <array>
#include <cmath>

#include "engine/ops/verify/step.h"
#include "engine/pipeline/run.h"
#include "tests/support/support.h"

namespace ocula::test {

using PointMatch = std::array<double, 4>;  // x and y in the first view, and in the second.

// In views of 1000 x 1000. Only a fundamental matrix's scene has depth, and only if `relief`.
inline PointMatch TrueMatch(GeometricModel model, Random& random, double relief = 1) {
  using enum GeometricModel;
  const double x = random.Real(0, 1000), y = random.Real(0, 1000);
  const double parallax = model == kFundamental ? relief * random.Real(20, 100) : 0;
  const double w = model >= kHomography ? 1 + 2e-4 * x - 1e-4 * y + 1e-4 * parallax : 1;
  return {x, y, (0.8 * x - (model == kSimilarity ? 0.3 : 0.1) * y + 150 + parallax) / w,
          (0.3 * x + 0.8 * y - 40 + 0.2 * parallax) / w};
}

inline PointMatch FalseMatch(Random& random) {
  return {random.Real(0, 1000), random.Real(0, 1000), random.Real(0, 1000), random.Real(0, 1000)};
}

inline engine::Planner Verifier(const std::vector<PointMatch>& matches,
                                const VerifyOptions& options) {
  const auto side = [&](int first) {
    std::vector<double> points;
    for (const PointMatch& match : matches)
      points.insert(points.end(), {match[first], match[first + 1]});
    return MakeTensor(ElementType::kFloat32, {std::ssize(matches), 2}, points);
  };
  return engine::PlannerOf(
      engine::verify::VerifyStep({"points", side(0)}, {"other_points", side(2)}, options));
}

}  // namespace ocula::test
