#include "tests/oclgrind/cascade.h"

#include "tests/support/cascades.h"

namespace ocula::test {

engine::Planner SmallDetection(CascadeModel::FeatureType feature_type) {
  Random random(1);
  const CascadeModel model = RandomCascade(random, {{4, 4}, 3, 3, 2, true, feature_type});
  return DetectPlanner(random.Image(ElementType::kUint8, {9, 75}),
                       Must(engine::cascade::CheckedCascade::From(model)), {.scale_factor = 2});
}

}  // namespace ocula::test
