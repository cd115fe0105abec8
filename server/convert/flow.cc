#include "common/status.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "server/convert/conversions.h"
#include "server/convert/flow_parts.h"

namespace ocula::server {
namespace {

// The two methods' requests have the same fields.
template <typename Response, typename Request, typename MakePlanner>
absl::StatusOr<Conversion> ConvertPair(const std::shared_ptr<const Request>& request,
                                       MakePlanner make_planner) {
  OCULA_ASSIGN_OR_RETURN(const Tensor first, wire::ViewTensor(request->first(), "first", request));
  OCULA_ASSIGN_OR_RETURN(const Tensor second,
                         wire::ViewTensor(request->second(), "second", request));
  std::optional<Tensor> initial;
  if (request->has_initial_flow()) {
    OCULA_ASSIGN_OR_RETURN(initial,
                           wire::ViewTensor(request->initial_flow(), "initial_flow", request));
  }
  OCULA_ASSIGN_OR_RETURN(const auto options, ReadFlowOptions(request->options()));
  OCULA_ASSIGN_OR_RETURN(const FlowResultOptions result,
                         ReadResultOptions(request->result(), request));
  return MakeConversion<Response>(make_planner(first, second, initial, options, result),
                                  [result](const std::vector<Tensor>& tensors, Response& response) {
                                    WriteFlowResult(result, tensors, *response.mutable_result());
                                  });
}

}  // namespace

absl::StatusOr<Conversion> ConvertFlow(const std::shared_ptr<const v1::FlowRequest>& request) {
  return ConvertPair<v1::FlowResponse>(request, engine::FlowPlanner);
}

absl::StatusOr<Conversion> ConvertBlockFlow(
    const std::shared_ptr<const v1::BlockFlowRequest>& request) {
  return ConvertPair<v1::BlockFlowResponse>(request, engine::BlockFlowPlanner);
}

}  // namespace ocula::server
