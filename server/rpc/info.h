#pragma once

#include "engine/runtime/engine.h"
#include "server/rpc/call.h"

namespace ocula::server {

// GetServerInfo. `engine` must outlive the transport.
Route InfoRoute(const engine::Engine& engine, absl::Duration stream_idle_timeout);

}  // namespace ocula::server
