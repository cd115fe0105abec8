#include "engine/ops/filter/steps.h"
#include "engine/ops/known_images.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::filter {

// Rows of one value each, in a ramp, are their own means and medians, but for a replicated end.
std::vector<KnownAnswer> KnownAnswers() {
  const Tensor ramp =
      known::Image<uint8_t>(known::kWidth, known::kHeight, [](int /*x*/, int y) { return 3 * y; });
  const auto is_right = [ramp](const std::vector<Tensor>& results) {
    return results[0].Slice(2, known::kHeight - 4).ToBytes() ==
           ramp.Slice(2, known::kHeight - 4).ToBytes();
  };
  return {{"Gaussian blur",
           PlannerOf(GaussianBlurStep({"image", ramp}, {.size = Size{5, 5}})),
           is_right,
           {"filter"}},
          {"median blur",
           PlannerOf(MedianBlurStep({"image", ramp}, {.size = 3})),
           is_right,
           {"filter"}}};
}

}  // namespace ocula::engine::filter
