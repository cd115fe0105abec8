#pragma once

#include <functional>

#include "absl/time/time.h"
#include "engine/runtime/engine.h"
#include "engine/schedule/frame_window.h"
#include "server/rpc/call.h"

namespace ocula::server {

struct StreamRecorder {
  // +1 for a new stream, and -1 once its memory is free.
  std::function<void(int)> count_streams;
  std::function<void(const engine::FrameWindow::Outcome&)> on_frame;
};

// FlowStream: carries frames and replies between a call and its frame window. `engine` must outlive
// the transport.
Route FlowStreamRoute(engine::Engine& engine, absl::Duration idle_timeout, StreamRecorder recorder);

}  // namespace ocula::server
