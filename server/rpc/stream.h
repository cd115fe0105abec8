#pragma once

#include <functional>

#include "absl/time/time.h"
#include "engine/runtime/engine.h"
#include "server/convert/stream.h"
#include "server/rpc/call.h"

namespace ocula::server {

class TensorIo;

struct StreamRecorder {
  // +1 for a new stream, and -1 once its memory is free.
  std::function<void(int)> count_streams;
  std::function<void(const FrameAnswer&)> on_frame;
};

// Carries frames and replies between a call and its frame window. `engine` and `tensor_io` must
// outlive the transport.
ServiceRoute StreamRoute(const StreamOperation& operation, engine::Engine& engine,
                         TensorIo& tensor_io, StreamRecorder recorder);

}  // namespace ocula::server
