#include "tests/oclgrind/templates.h"

#include "engine/ops/template/step.h"
#include "engine/pipeline/run.h"
#include "tests/support/support.h"

namespace ocula::test {

std::vector<engine::Planner> TemplatePlanners() {
  using enum ElementType;
  const auto planner = [](const Tensor& image, const Tensor& pattern,
                          const std::optional<Tensor>& mask, const TemplateOptions& options) {
    return engine::PlannerOf(engine::templates::TemplateStep(
        {"image", image}, {"template", pattern}, {"mask", mask}, options));
  };
  Random random(1);
  const Tensor bytes = random.Image(kUint8, {6, 13, 2});
  const Tensor few_bytes = random.Image(kUint8, {3, 5, 2});
  // The NaN puts a score in doubt.
  std::vector<double> values = random.Image(kFloat32, {4, 9}).ToVector<double>();
  values.front() = std::numeric_limits<double>::quiet_NaN();
  return {
      planner(random.Image(kUint8, {3, 9}), random.Image(kUint8, {1, 5}),
              MakeTensor(kUint8, {1, 5}, {1, 0, 9, 1, 1}), {}),
      planner(random.Image(kUint8, {3, 9}),
              MakeTensor(kUint8, {1, 2, 4}, {5, 5, 5, 255, 0, 0, 0, 0}), {}, {}),
      planner(bytes, few_bytes, {}, {.peaks = PeakOptions{.max_count = 1, .radius = Size{3, 3}}}),
      planner(MakeTensor(kFloat32, {4, 9}, values), random.Image(kFloat32, {2, 3}),
              MakeTensor(kUint8, {2, 3}, {0, 1, 1, 1, 1, 1}), {TemplateMethod::kCcorrNormed})};
}

}  // namespace ocula::test
