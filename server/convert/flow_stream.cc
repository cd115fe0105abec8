#include "server/convert/flow_stream.h"

#include "common/status.h"
#include "common/wire/report.h"
#include "server/convert/flow_parts.h"

namespace ocula::server {

absl::StatusOr<FlowStreamOptions> ReadStreamOptions(
    const std::shared_ptr<const v1::FlowStreamRequest>& request) {
  const v1::FlowStreamOptions& message = request->options();
  FlowStreamOptions options{.warm_start = message.warm_start()};
  if (message.has_block()) {
    OCULA_ASSIGN_OR_RETURN(options.method, ReadFlowOptions(message.block()));
  } else {
    OCULA_ASSIGN_OR_RETURN(options.method, ReadFlowOptions(message.farneback()));
  }
  OCULA_ASSIGN_OR_RETURN(options.result, ReadResultOptions(message.result(), request));
  if (!message.has_max_wait()) return options;
  const absl::Duration wait = wire::ReadDuration(message.max_wait());
  if (wait <= absl::ZeroDuration() || wait > absl::Hours(1)) {
    return Invalid("options.max_wait is ", absl::FormatDuration(wait),
                   "; it must be above 0 and at most 1h");
  }
  options.max_wait = wait;
  return options;
}

v1::FlowStreamResponse ResponseFor(const engine::FrameWindow::Outcome& outcome,
                                   const FlowResultOptions& result) {
  v1::FlowStreamResponse response;
  response.set_frame_id(outcome.id);
  if (outcome.previous_id) response.set_previous_frame_id(*outcome.previous_id);
  if (outcome.dropped) {
    response.set_dropped(true);
  } else if (!outcome.error.ok()) {
    response.mutable_error()->set_code(outcome.error.raw_code());
    response.mutable_error()->set_message(std::string(outcome.error.message()));
    response.mutable_error()->set_reason(ReasonOf(outcome.error));
  } else {
    wire::WriteReport(outcome.result.report, *response.mutable_report());
    if (outcome.previous_id)
      WriteFlowResult(result, outcome.result.tensors, *response.mutable_result());
  }
  return response;
}

}  // namespace ocula::server
