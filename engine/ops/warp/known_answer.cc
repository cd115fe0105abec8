#include "engine/ops/known_images.h"
#include "engine/ops/warp/steps.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::warp {

// A ramp that is moved up by half of a row.
std::vector<KnownAnswer> KnownAnswers() {
  const Tensor ramp = known::Image<uint8_t>(known::kWidth, known::kHeight,
                                            [](int x, int y) { return x / 4 + 2 * y; });
  const Tensor matrix = *Tensor::FromVector({2, 3}, std::vector<float>{1, 0, 0, 0, 1, -0.5F});
  const auto is_right = [](const std::vector<Tensor>& results) {
    return results[0].ToVector<int>() ==
           known::Grid<int>(known::kWidth, known::kHeight - 1,
                            [](int x, int y) { return x / 4 + 2 * y + 1; });
  };
  return {{"warp",
           PlannerOf(WarpStep({"image", ramp}, {"matrix", matrix},
                              {.size = Size{known::kWidth, known::kHeight - 1}})),
           is_right,
           {"warp"}}};
}

}  // namespace ocula::engine::warp
