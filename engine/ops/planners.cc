#include "engine/ops/planners.h"

#include "engine/ops/flow/step.h"
#include "engine/ops/integral/step.h"
#include "engine/ops/morphology/morphology.h"
#include "engine/pipeline/run.h"

namespace ocula::engine {
namespace {

flow::FlowOperands Frames(Tensor first, Tensor second, std::optional<Tensor> initial_flow) {
  return {{"first", std::move(first)},
          {"second", std::move(second)},
          {"initial_flow", std::move(initial_flow)}};
}

}  // namespace

Planner FlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                    const FlowOptions& options, FlowResultOptions result) {
  return PlannerOf(
      flow::FlowStep(Frames(std::move(first), std::move(second), std::move(initial_flow)), options,
                     std::move(result)));
}

Planner BlockFlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                         const BlockFlowOptions& options, FlowResultOptions result) {
  return PlannerOf(
      flow::FlowStep(Frames(std::move(first), std::move(second), std::move(initial_flow)), options,
                     std::move(result)));
}

Planner MorphologyPlanner(Tensor image, MorphologyOptions options) {
  return PlannerOf(
      ImageStep({"image", std::move(image)}, morphology::PlanMorphology, std::move(options)));
}

Planner IntegralPlanner(Tensor image, const IntegralOptions& options) {
  std::optional<Operand> rectangles;
  if (options.rectangles) rectangles = {"options.rectangles", options.rectangles};
  return PlannerOf(integral::IntegralStep({"image", std::move(image)}, rectangles, options));
}

}  // namespace ocula::engine
