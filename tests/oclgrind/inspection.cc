#include "tests/oclgrind/inspection.h"

#include "engine/ops/components/steps.h"
#include "engine/ops/filter/steps.h"
#include "engine/ops/template/step.h"
#include "engine/ops/warp/steps.h"
#include "engine/pipeline/run.h"
#include "tests/support/support.h"

namespace ocula::test {

std::vector<engine::Planner> InspectionPlanners() {
  using enum ElementType;
  using engine::PlannerOf;
  namespace filter = engine::filter;
  Random random(1);
  const engine::Operand image = {"image", random.Image(kUint8, {5, 7, 3})},
                        grey = {"image", random.Image(kUint8, {5, 7})},
                        mask = {"mask", random.Integers(kUint8, {5, 67}, 0, 1)},
                        values = {"image", random.Image(kFloat32, {5, 67})};
  return {
      PlannerOf(filter::GaussianBlurStep(image, {.size = Size{3, 5}})),
      PlannerOf(filter::GaussianBlurStep(grey, {.size = Size{1, 387}})),
      PlannerOf(filter::BoxBlurStep(grey, {.size = {33, 1}})),
      PlannerOf(filter::MedianBlurStep(image, {.size = 3})),
      PlannerOf(filter::MedianBlurStep(grey, {.size = 9})),
      PlannerOf(engine::image::BitwiseNotStep(image)),
      PlannerOf(engine::warp::WarpStep(
          image, {"matrix", MakeTensor(kFloat32, {2, 3}, {1, 0.1, -1.5, 0.2, 1, 0.5})},
          {.coverage = true})),
      PlannerOf(engine::warp::RemapStep(grey, {"map", random.Integers(kFloat32, {3, 9, 2}, -2, 8)},
                                        {}, {})),
      PlannerOf(engine::components::ComponentsStep(
          mask, values, {.moments = true, .background = true, .labels = true, .filtered = true})),
      PlannerOf(engine::templates::TemplateStep(grey, {"template", random.Image(kUint8, {3, 3})},
                                                {}, {.peaks = PeakOptions{.angles = {10}}}))};
}

}  // namespace ocula::test
