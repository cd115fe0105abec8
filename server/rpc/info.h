#pragma once

#include "engine/runtime/engine.h"
#include "server/flags.h"
#include "server/rpc/call.h"

namespace ocula::server {

// GetServerInfo. `engine` must outlive the transport.
ServiceRoute InfoRoute(const engine::Engine& engine, const Config& config);

}  // namespace ocula::server
