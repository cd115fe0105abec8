#include "engine/ops/template/step.h"

#include "common/status.h"
#include "engine/ops/template/channels.h"
#include "engine/ops/template/template.h"

namespace ocula::engine {

Step TemplateStep(Operand image, Operand pattern, Operand mask, const TemplateOptions& options) {
  using enum Step::Result::Kind;
  Step step{.operands = {std::move(image), std::move(pattern), std::move(mask)},
            .results = {{"scores"}}};
  if (options.peaks) {
    step.results = {{"boxes", kHost}, {"positions", kHost}, {"scores", kHost}, {"map", kByProduct}};
  }
  step.plan = [options](PlanBuilder& plan, std::span<const Value> given) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(const templates::Comparable comparable,
                           templates::PlanComparable(plan, given[0], given[1], given[2], options));
    const templates::Inputs& inputs = comparable.inputs;
    OCULA_ASSIGN_OR_RETURN(
        const TemplateMatch match,
        PlanTemplateMatch(plan, inputs.image, inputs.pattern, inputs.mask, options));
    Values values = {match.scores};
    values.insert(values.end(), match.for_host.begin(), match.for_host.end());
    values.emplace_back(comparable.survey ? *comparable.survey
                                          : plan.NewTensor({ElementType::kUint8, {0}}));
    return values;
  };
  step.finish = [options](const std::vector<Tensor>& for_host,
                          Finishing& finishing) -> absl::StatusOr<std::vector<Tensor>> {
    if (!for_host.back().empty()) OCULA_RETURN_IF_ERROR(templates::CheckAlpha(for_host.back()));
    return FinishTemplateMatch(for_host, options, finishing.report.warnings);
  };
  return step;
}

}  // namespace ocula::engine
