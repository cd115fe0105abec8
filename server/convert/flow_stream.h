// The flow stream's messages, to and from the engine's frame window.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "engine/schedule/frame_window.h"
#include "ocula/flow_options.h"
#include "ocula/v1/flow_stream.pb.h"

namespace ocula::server {

// The options view `request`, which they keep alive.
absl::StatusOr<FlowStreamOptions> ReadStreamOptions(
    const std::shared_ptr<const v1::FlowStreamRequest>& request);

v1::FlowStreamResponse ResponseFor(const engine::FrameWindow::Outcome& outcome,
                                   const FlowResultOptions& result);

}  // namespace ocula::server
