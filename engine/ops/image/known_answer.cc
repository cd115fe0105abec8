#include "engine/ops/image/steps.h"
#include "engine/ops/image/threshold.h"
#include "engine/ops/known_images.h"

namespace ocula::engine::image {
namespace {

using known::Grid;
using known::Image;
using known::kHeight;
using known::kWidth;

// The core check. The image steps of pipelines share one program.
KnownAnswer ImageStepCheck() {
  const Tensor ramp = Image<uint8_t>(kWidth, kHeight, [](int x, int y) { return x / 2 + y; });
  const auto planner = [ramp](PlanBuilder& plan) {
    plan.Download(PlanThreshold(plan, plan.Upload(ramp), 99, false));
    return absl::OkStatus();
  };
  return {"image step", planner, [](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, [](int x, int y) {
                     return x / 2 + y > 99 ? 255 : 0;
                   });
          }};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {ImageStepCheck()}; }

}  // namespace ocula::engine::image
