#include "engine/ops/integral/step.h"
#include "engine/ops/known_images.h"
#include "engine/ops/planners.h"

namespace ocula::engine::integral {
namespace {

using known::Grid;
using known::Image;
using known::kHeight;
using known::kWidth;

KnownAnswer IntegralCheck() {
  const auto table = [](int pixel) {
    return Grid<int>(kWidth + 1, kHeight + 1, [pixel](int x, int y) { return pixel * x * y; });
  };
  const Tensor image = Image<uint8_t>(kWidth, kHeight, [](int /*x*/, int /*y*/) { return 3; });
  // The default types where the device has them, since their kernels are the ones to have ready.
  const auto planner = [image](PlanBuilder& plan) {
    const ElementType type =
        plan.device().has_float64 ? ElementType::kFloat64 : ElementType::kInt64;
    return IntegralPlanner(image, {.squared = true, .squared_type = type})(plan);
  };
  return {"integral",
          planner,
          [table](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == table(3) && results[1].ToVector<int>() == table(9);
          },
          {"integral"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {IntegralCheck()}; }

}  // namespace ocula::engine::integral
