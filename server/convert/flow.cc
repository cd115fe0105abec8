// The two flow methods, as single calls and as a stream.
#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "engine/ops/flow/step.h"
#include "ocula/v1/flow_stream.pb.h"
#include "server/convert/conversions.h"
#include "server/convert/stream.h"

namespace ocula::server {
namespace {

Size ReadSize(const v1::Size& message) { return {message.width(), message.height()}; }

FlowRegions ReadRegions(const v1::FlowRegions& message) {
  FlowRegions regions;
  for (const v1::Rect& rect : message.rects()) regions.rects.push_back(wire::ReadRect(rect));
  if (message.has_speed_threshold()) regions.speed_threshold = message.speed_threshold();
  return regions;
}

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
                                                    const Sources& sources) {
  FlowResultOptions options{.confidence = message.confidence(), .cost = message.cost()};
  if (message.has_grid()) options.layout = FlowGrid{message.grid()};
  if (message.has_regions()) options.layout = ReadRegions(message.regions());
  if (message.has_points()) {
    OCULA_ASSIGN_OR_RETURN(Tensor points, sources.Constant(message.points(), "result.points"));
    options.layout = FlowPoints{std::move(points)};
  }
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.vector_type(), "result.vector_type", options.vector_type));
  return options;
}

template <typename Options>
absl::StatusOr<engine::Step> MakeStep(engine::FlowOperands operands, const Options& message,
                                      const v1::FlowResultOptions& wanted, const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(const auto options, ReadFlowOptions(message));
  OCULA_ASSIGN_OR_RETURN(FlowResultOptions result, ReadResultOptions(wanted, sources));
  return engine::FlowStep(std::move(operands), options, std::move(result));
}

// The two methods' requests have the same fields.
template <typename Request>
absl::StatusOr<engine::Step> ReadPair(const Request& request, const Sources& sources) {
  engine::FlowOperands operands;
  OCULA_ASSIGN_OR_RETURN(operands.first, sources.Operand(request.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(operands.second, sources.Operand(request.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(operands.initial,
                         sources.OperandIfSet(request.initial_flow(), "initial_flow"));
  return MakeStep(std::move(operands), request.options(), request.result(), sources);
}

template <typename Response>
void WriteResult(const std::vector<NamedTensor>& results, const wire::ZeroCopy<Response>& reply) {
  if (!results.empty()) AttachResults(results, reply, *reply->mutable_result());
}

// The pipeline of one step: the flow to each frame from the one before it.
absl::StatusOr<StreamOptions> OpenFlowStream(const wire::ZeroCopyMessage& payload,
                                             const Services& services) {
  const v1::FlowStreamOptions& message = wire::ZeroCopy<v1::FlowStreamRequest>(payload)->options();
  engine::FlowOperands operands{
      {.field = "the last good one", .name = "frame", .is_previous = true},
      {.field = "frame", .name = "frame"}};
  if (message.warm_start()) operands.initial = {.name = "flow.field", .is_previous = true};
  const Sources sources(payload, services);
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         message.has_block()
                             ? MakeStep(operands, message.block(), message.result(), sources)
                             : MakeStep(operands, message.farneback(), message.result(), sources));
  engine::PipelineSpec spec = engine::SpecOf("flow", std::move(step));
  spec.is_stream = true;
  spec.scales = wire::ReadScales(message.scales());
  StreamOptions options;
  OCULA_ASSIGN_OR_RETURN(options.graph, engine::Graph::Make(std::move(spec)));
  OCULA_ASSIGN_OR_RETURN(options.max_wait, ReadMaxWait(message));
  return options;
}

StreamMessage ReadFlowFrame(const wire::ZeroCopyMessage& payload) {
  const wire::ZeroCopy<v1::FlowStreamRequest> request(payload);
  const absl::StatusOr<Tensor> frame = request.ViewUnchecked(request->frame(), "frame");
  StreamMessage message{request->has_options(), request->has_frame(), request->frame_id()};
  if (frame.ok()) {
    message.inputs = std::vector<NamedTensor>{{"frame", *frame}};
  } else {
    message.inputs = frame.status();
  }
  return message;
}

wire::ZeroCopyMessage RespondToFlowFrame(const FrameAnswer& answer,
                                         const std::vector<NamedTensor>& outputs) {
  auto reply = FrameReplyFor<v1::FlowStreamResponse>(answer);
  WriteResult(outputs, reply);
  return reply;
}

}  // namespace

Operation ConvertFlow() {
  return OneStep("flow", "Flow", ReaderOf(ReadPair<v1::FlowRequest>),
                 WriteResult<v1::FlowResponse>);
}

Operation ConvertBlockFlow() {
  return OneStep("block_flow", "BlockFlow", ReaderOf(ReadPair<v1::BlockFlowRequest>),
                 WriteResult<v1::BlockFlowResponse>);
}

StreamOperation ConvertFlowStream() {
  return {"flow_stream", ServiceMethod("FlowStream"), OpenFlowStream, ReadFlowFrame,
          RespondToFlowFrame};
}

}  // namespace ocula::server
