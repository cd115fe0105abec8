#include "tests/oclgrind/photos.h"

#include "engine/ops/features/step.h"
#include "tests/support/views.h"

namespace ocula::test {

std::vector<engine::Planner> PhotoPlanners() {
  std::vector<double> blob;
  for (int y = -5; y <= 5; ++y) {
    for (int x = -6; x <= 6; ++x)
      blob.push_back(std::exp(-(x - 0.3) * (x + y / 4.0) / 4 - y * y / 3.0));
  }
  const auto finder = [&](FeatureOptions options) {
    options.intensity_scale = 255;
    return engine::PlannerOf(engine::features::FeaturesStep(
        {"image", MakeTensor(ElementType::kFloat32, {11, 13}, blob)}, {}, {}, options));
  };
  Random random(1);
  std::vector<PointMatch> matches(20);
  for (PointMatch& match : matches) match = TrueMatch(GeometricModel::kFundamental, random);
  return {finder({.max_features = 1, .root = true, .octave_layers = 2}),
          finder({.method = FeatureMethod::kOrb, .max_features = 2, .levels = 2, .border = 4}),
          Verifier(matches,
                   {.model = GeometricModel::kFundamental, .threshold = 0.1, .max_iterations = 4})};
}

}  // namespace ocula::test
