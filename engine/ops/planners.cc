#include "engine/ops/planners.h"

#include "common/status.h"
#include "engine/ops/morphology/morphology.h"

namespace ocula::engine {

Planner MorphologyPlanner(Tensor image, MorphologyOptions options) {
  return [image = std::move(image), options = std::move(options)](PlanBuilder& plan) {
    OCULA_ASSIGN_OR_RETURN(const DeviceTensor result,
                           PlanMorphology(plan, plan.Upload(image), options));
    plan.Download(result);
    return absl::OkStatus();
  };
}

}  // namespace ocula::engine
