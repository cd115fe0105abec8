#include "common/wire/enum.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "ocula/v1/flow.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

absl::StatusOr<FlowOptions> ReadOptions(const v1::FlowOptions& message) {
  FlowOptions options{.fast_pyramids = message.fast_pyramids()};
  if (message.has_pyr_scale()) options.pyr_scale = message.pyr_scale();
  if (message.has_levels()) options.levels = message.levels();
  if (message.has_win_size()) options.win_size = message.win_size();
  if (message.has_iterations()) options.iterations = message.iterations();
  if (message.has_poly_n()) options.poly_n = message.poly_n();
  if (message.has_poly_sigma()) options.poly_sigma = message.poly_sigma();
  if (message.has_intensity_scale()) options.intensity_scale = message.intensity_scale();
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.window(), "options.window", options.window));
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.channel_order(), "options.channel_order", options.channel_order));
  return options;
}

}  // namespace

absl::StatusOr<Conversion> ConvertFlow(const std::shared_ptr<const v1::FlowRequest>& request) {
  OCULA_ASSIGN_OR_RETURN(const Tensor first, wire::ViewTensor(request->first(), "first", request));
  OCULA_ASSIGN_OR_RETURN(const Tensor second,
                         wire::ViewTensor(request->second(), "second", request));
  std::optional<Tensor> initial;
  if (request->has_initial_flow()) {
    OCULA_ASSIGN_OR_RETURN(initial,
                           wire::ViewTensor(request->initial_flow(), "initial_flow", request));
  }
  OCULA_ASSIGN_OR_RETURN(const FlowOptions options, ReadOptions(request->options()));
  return MakeConversion<v1::FlowResponse>(
      engine::FlowPlanner(first, second, initial, options),
      [](const std::vector<Tensor>& results, v1::FlowResponse& response) {
        wire::WriteTensor(results[0], *response.mutable_flow());
      });
}

}  // namespace ocula::server
