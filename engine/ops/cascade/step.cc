#include "engine/ops/cascade/step.h"

#include "common/status.h"
#include "engine/ops/cascade/detect.h"

namespace ocula::engine::cascade {

Step DetectStep(Operand image, const std::shared_ptr<const CheckedCascade>& cascade,
                const DetectOptions& options) {
  const auto plan = [=](PlanBuilder& builder,
                        std::span<const Value> values) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(const WindowHits hits,
                           PlanDetect(builder, values[0].tensor(), *cascade, options));
    return Values{hits.bits, hits.image_size};
  };
  const auto finish = [=](const std::vector<Tensor>& hits,
                          Finishing&) -> absl::StatusOr<std::vector<Tensor>> {
    OCULA_ASSIGN_OR_RETURN(const DetectedBoxes found,
                           ReadBoxes(hits[0], hits[1], *cascade, options));
    return std::vector{found.boxes, found.neighbors};
  };
  return {
      .operands = {std::move(image)},
      .results = {{"boxes", Step::Result::Kind::kHost}, {"neighbors", Step::Result::Kind::kHost}},
      .plan = plan,
      .finish = finish};
}

}  // namespace ocula::engine::cascade
