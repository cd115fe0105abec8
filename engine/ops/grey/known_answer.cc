#include "engine/ops/grey/grey.h"
#include "engine/ops/known_images.h"

namespace ocula::engine::grey {
namespace {

using known::Grid;
using known::kHeight;
using known::kWidth;

// Equal channels are their own grey.
KnownAnswer GreyCheck() {
  const auto ramp = [](int x, int y) { return x / 2 + y; };
  const Tensor colours = *Tensor::FromVector(
      {kHeight, kWidth, 3},
      Grid<uint8_t>(3 * kWidth, kHeight, [ramp](int x, int y) { return ramp(x / 3, y); }));
  const auto planner = [colours](PlanBuilder& plan) {
    plan.Download(PlanGrey(plan, plan.Upload(colours), ChannelOrder::kBgr));
    return absl::OkStatus();
  };
  return {"grey",
          planner,
          [ramp](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, ramp);
          },
          {"grey"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {GreyCheck()}; }

}  // namespace ocula::engine::grey
