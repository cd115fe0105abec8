#pragma once

#include <functional>

#include "absl/time/time.h"
#include "engine/runtime/engine.h"
#include "server/convert/stream.h"
#include "server/rpc/call.h"

namespace ocula::server {

class Exchange;

struct StreamRecorder {
  // +1 for a new stream, and -1 once its memory is free.
  std::function<void(int)> count_streams;
  std::function<void(const FrameAnswer&)> on_frame;
};

// Carries frames and replies between a call and its frame window. `engine` and `exchange` must
// outlive the transport.
ServiceRoute StreamRoute(const StreamOperation& operation, engine::Engine& engine,
                         Exchange& exchange, StreamRecorder recorder);

}  // namespace ocula::server
