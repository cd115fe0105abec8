#include "engine/ops/known_answers.h"
#include "engine/ops/known_images.h"
#include "engine/ops/template/template.h"

namespace ocula::engine {
namespace {

using known::Image;
using known::kHeight;
using known::kWidth;

// A piece of a texture is found where it was cut from.
KnownAnswer TemplateCheck(int side) {
  const auto texture = [](int left, int top) {
    return [=](int x, int y) { return (x + left) * (x + left) * (y + top + 1) % 1009 % 256; };
  };
  const Tensor image = Image<uint8_t>(kWidth, kHeight + side, texture(0, 0));
  const Tensor pattern = Image<uint8_t>(side, side, texture(100, 30));
  static constexpr TemplateOptions kOptions = {.peaks = PeakOptions{}};
  const auto planner = [=](PlanBuilder& plan) {
    const absl::StatusOr<TemplateMatch> match =
        PlanTemplateMatch(plan, plan.Upload(image), plan.Upload(pattern), {}, kOptions);
    if (!match.ok()) return match.status();
    for (const DeviceTensor& tensor : match->for_host) plan.Download(tensor);
    return absl::OkStatus();
  };
  return {"template",
          planner,
          [side](const std::vector<Tensor>& results) {
            std::vector<std::string> warnings;
            const auto peaks = FinishTemplateMatch(results, kOptions, warnings);
            return peaks.ok() && peaks->front().ToVector<int>() == std::vector{100, 30, side, side};
          },
          {"template"}};
}

}  // namespace

std::vector<KnownAnswer> TemplateChecks() { return {TemplateCheck(16)}; }

}  // namespace ocula::engine
