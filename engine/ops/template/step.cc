#include "engine/ops/template/step.h"

#include "common/status.h"
#include "engine/ops/template/channels.h"
#include "engine/ops/template/poses.h"

namespace ocula::engine::templates {
namespace {

// Of the image, only its kind decides what is made of the template and its mask.
Origin OriginOfPattern(Operands given, const TemplateOptions& options) {
  const Value &image = given[0], &pattern = given[1], &mask = given[2];
  if (mask && !mask.origin) return {};
  return pattern.origin.Then(absl::StrCat("template ", image.spec.type, " ", image.spec.channels(),
                                          " ", options.method, " ", options.keep_channels ? 1 : 0,
                                          options.channel_order, " ", mask.origin.name));
}

}  // namespace

Step TemplateStep(Operand image, Operand pattern, Operand mask, const TemplateOptions& options) {
  using enum Step::Result::Kind;
  Step step{.operands = {std::move(image), std::move(pattern), std::move(mask)},
            .results = {{"scores"}}};
  if (options.peaks) {
    step.results = {{"boxes"}, {"positions"}, {"scores"}};
    if (HasPoses(options)) step.results.push_back({"poses"});
    step.results.push_back({"map", kByProduct});
  }
  step.plan = [options](PlanBuilder& plan, std::span<const Value> given) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(const Comparable comparable,
                           PlanComparable(plan, given[0], given[1], given[2], options));
    Inputs inputs = comparable.inputs;
    inputs.origin = OriginOfPattern(given, options);
    OCULA_ASSIGN_OR_RETURN(const TemplateMatch match, PlanTemplateMatch(plan, inputs, options));
    Values values(match.peaks.begin(), match.peaks.end());
    values.emplace_back(match.scores);
    values.insert(values.end(), match.for_host.begin(), match.for_host.end());
    values.emplace_back(comparable.survey ? *comparable.survey
                                          : plan.NewTensor({ElementType::kUint8, {0}}));
    return values;
  };
  step.finish = [options](const std::vector<Tensor>& for_host,
                          Finishing& finishing) -> absl::StatusOr<std::vector<Tensor>> {
    if (!for_host.back().empty()) OCULA_RETURN_IF_ERROR(CheckAlpha(for_host.back()));
    OCULA_RETURN_IF_ERROR(CheckFindings(for_host, options, finishing.report.warnings));
    return std::vector<Tensor>();
  };
  return step;
}

}  // namespace ocula::engine::templates
