#include "engine/ops/known_images.h"
#include "engine/ops/template/step.h"
#include "engine/ops/template/template.h"

namespace ocula::engine::templates {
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
  const auto planner = [=](PlanBuilder& plan) {
    const absl::StatusOr<TemplateMatch> match = PlanTemplateMatch(
        plan, {plan.Upload(image), plan.Upload(pattern)}, {.peaks = PeakOptions{}});
    if (!match.ok()) return match.status();
    plan.Download(match->peaks.front());
    return absl::OkStatus();
  };
  return {"template",
          planner,
          [side](const std::vector<Tensor>& results) {
            return results[0].ToVector<int>() == std::vector{100, 30, side, side};
          },
          {"template"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {TemplateCheck(16)}; }

}  // namespace ocula::engine::templates
