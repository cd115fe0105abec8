#include "engine/ops/known_answers.h"
#include "engine/ops/known_images.h"
#include "engine/ops/match/select.h"

namespace ocula::engine {
namespace {

using known::Image;
using known::kWidth;

// Row y spells y in base 256, times `scale`, so each row is its own nearest and no other's.
template <typename T>
KnownAnswer MatchCheck(Norm norm, int length, double scale, int count) {
  const Tensor rows =
      Image<T>(length, count, [scale](int x, int y) { return (y >> x % 2 * 8) % 256 * scale; });
  const auto planner = [=](PlanBuilder& plan) {
    const Metric metric(rows.type(), length, norm);
    const PackedRows packed = Packer(plan, metric).Pack(plan.Upload(rows));
    PlanNearest(plan, metric, {{packed, {{packed}}, 2, metric.MaxSum()}});
    return absl::OkStatus();
  };
  const auto is_right = [count](const std::vector<Tensor>& results) {
    const Neighbours found = ReadNearest(results[0], results[1], 2);
    for (int query = 0; query < count; ++query) {
      const auto list = found.of(query);
      if (list.size() != 2 || list[0].position != query || list[0].sum != 0 || list[1].sum == 0)
        return false;
    }
    return true;
  };
  return {"match", planner, is_right, {"match"}};
}

}  // namespace

std::vector<KnownAnswer> MatchChecks() {
  return {MatchCheck<uint8_t>(Norm::kL2, 128, 1, kWidth),
          MatchCheck<float>(Norm::kL2, 128, 0.5, kWidth),
          // So many queries select with another kernel.
          MatchCheck<uint8_t>(Norm::kHamming, 32, 1, 4096)};
}

}  // namespace ocula::engine
