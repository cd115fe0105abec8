#pragma once

#include <functional>

#include "engine/runtime/engine.h"
#include "server/convert/operation.h"
#include "server/rpc/tensor_io.h"

namespace ocula::server {

// The path of every unary operation: read, convert, run, convert back, reply. `record` sees each
// successful job's report. `engine` and `tensor_io` must outlive the transport.
ServiceRoute ComputeRoute(const Operation& operation, engine::Engine& engine, TensorIo& tensor_io,
                          std::function<void(const Report&)> record);

}  // namespace ocula::server
