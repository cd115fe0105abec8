#include "engine/ops/match/step.h"

#include "common/status.h"
#include "engine/ops/image/pointwise.h"
#include "engine/ops/match/checks.h"

namespace ocula::engine::match {

bool FinishesOnDevice(const MatchOptions& options) {
  const bool is_unbounded = options.radius && !options.k && !options.ratio && !options.cross_check;
  return !is_unbounded && !options.ratio_across_images && options.norm != Norm::kCosine;
}

absl::StatusOr<Matches> PlanMatch(PlanBuilder& plan, DeviceTensor query, DeviceTensor train,
                                  const MatchOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckMatchOptions(options));
  // A tensor with no rows is not looked at: callers rarely know what type nothing should have.
  for (const auto& [field, side] : {std::pair("query", &query), std::pair("train[0]", &train)}) {
    if (side->spec.rows() > 0) OCULA_RETURN_IF_ERROR(CheckDescriptors(field, side->spec));
    OCULA_RETURN_IF_ERROR(plan.limits().CheckRows(field, side->spec.rows()));
  }
  if (query.height() == 0 || train.height() == 0) {
    const DeviceTensor none = plan.NewTensor({ElementType::kInt32, {0}});
    return Matches{none, none, none, plan.NewTensor({ElementType::kFloat32, {0}})};
  }
  OCULA_RETURN_IF_ERROR(CheckComparable(options.norm, query.spec, "train[0]", train.spec));
  OCULA_RETURN_IF_ERROR(
      CheckNearestFit(plan.limits(), query.height(), train.height(), options.k.value_or(1)));

  const ElementType type = CommonType(query.spec.type, train.spec.type);
  for (DeviceTensor* side : {&query, &train}) {
    if (side->spec.type == type) continue;
    const Address count = side->count;
    OCULA_ASSIGN_OR_RETURN(*side, image::PlanConvert(plan, *side, {type}));
    side->count = count;
  }
  const Metric metric(type, query.width(), options.norm);
  Packer packer(plan, metric);
  return PlanMatches(plan, metric, options, {{packer.Pack(query), packer.Pack(train)}})[0];
}

Step MatchStep(Operand query, Operand train, const MatchOptions& options) {
  query.may_be_counted = train.may_be_counted = true;
  const auto plan = [options](PlanBuilder& builder, Operands sides) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(const Matches found,
                           PlanMatch(builder, sides[0].tensor(), sides[1].tensor(), options));
    return Values{found.queries, found.images, found.rows, found.distances};
  };
  return {
      {std::move(query), std::move(train)}, {{"query"}, {"image"}, {"row"}, {"distance"}}, plan};
}

}  // namespace ocula::engine::match
