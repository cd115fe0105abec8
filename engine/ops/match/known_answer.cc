#include "engine/ops/known_images.h"
#include "engine/ops/match/step.h"

namespace ocula::engine::match {
namespace {

using known::Image;
using known::kWidth;

// Row y spells y in base 256, times `scale`, so each row is its own nearest and no other's.
template <typename T>
KnownAnswer MatchCheck(Norm norm, int length, double scale, int count) {
  const Tensor rows =
      Image<T>(length, count, [scale](int x, int y) { return (y >> x % 2 * 8) % 256 * scale; });
  const auto planner = [=](PlanBuilder& plan) {
    const DeviceTensor uploaded = plan.Upload(rows);
    const absl::StatusOr<Matches> matches =
        PlanMatch(plan, uploaded, uploaded, {.norm = norm, .ratio = 0.5});
    if (matches.ok()) plan.Download(matches->rows);
    return matches.status();
  };
  const auto is_right = [count](const std::vector<Tensor>& results) {
    return results[0].ToVector<int>() ==
           known::Grid<int>(count, 1, [](int row, int) { return row; });
  };
  return {"match", planner, is_right, {"match"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() {
  return {MatchCheck<uint8_t>(Norm::kL2, 128, 1, kWidth),
          MatchCheck<float>(Norm::kL2, 128, 0.5, kWidth),
          // So many queries select with another kernel.
          MatchCheck<uint8_t>(Norm::kHamming, 32, 1, 4096)};
}

}  // namespace ocula::engine::match
