#include "server/convert/flow_parts.h"

#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "common/wire/tensor.h"

namespace ocula::server {
namespace {

Size ReadSize(const v1::Size& message) { return {message.width(), message.height()}; }

FlowRegions ReadRegions(const v1::FlowRegions& message) {
  FlowRegions regions;
  for (const v1::Rect& rect : message.rects()) regions.rects.push_back(wire::ReadRect(rect));
  if (message.has_speed_threshold()) regions.speed_threshold = message.speed_threshold();
  return regions;
}

}  // namespace

absl::StatusOr<FlowOptions> ReadFlowOptions(const v1::FlowOptions& message) {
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

absl::StatusOr<BlockFlowOptions> ReadFlowOptions(const v1::BlockFlowOptions& message) {
  BlockFlowOptions options;
  if (message.has_block()) options.block = ReadSize(message.block());
  if (message.has_shift()) options.shift = ReadSize(message.shift());
  if (message.has_max_range()) options.max_range = ReadSize(message.max_range());
  if (message.has_accept_level()) options.accept_level = message.accept_level();
  if (message.has_escape_level()) options.escape_level = message.escape_level();
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.channel_order(), "options.channel_order", options.channel_order));
  return options;
}

absl::StatusOr<FlowResultOptions> ReadResultOptions(const v1::FlowResultOptions& message,
                                                    const std::shared_ptr<const void>& owner) {
  FlowResultOptions options{.confidence = message.confidence(), .cost = message.cost()};
  if (message.has_grid()) options.layout = FlowGrid{message.grid()};
  if (message.has_regions()) options.layout = ReadRegions(message.regions());
  if (message.has_points()) {
    OCULA_ASSIGN_OR_RETURN(Tensor points,
                           wire::ViewTensor(message.points(), "result.points", owner));
    options.layout = FlowPoints{std::move(points)};
  }
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.vector_type(), "result.vector_type", options.vector_type));
  return options;
}

void WriteFlowResult(const FlowResultOptions& options, const std::vector<Tensor>& tensors,
                     v1::FlowResult& message) {
  const bool has_statistics = std::holds_alternative<FlowRegions>(options.layout);
  wire::WriteTensor(tensors[0],
                    has_statistics ? *message.mutable_statistics() : *message.mutable_flow());
  if (options.confidence) wire::WriteTensor(tensors[1], *message.mutable_confidence());
  if (options.cost) wire::WriteTensor(tensors.back(), *message.mutable_cost());
}

}  // namespace ocula::server
