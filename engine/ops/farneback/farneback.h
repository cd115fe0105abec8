#pragma once

#include <memory>

#include "engine/ops/flow/method.h"
#include "ocula/flow_options.h"

namespace ocula::engine {

// Dense optical flow by Farneback's method.
std::shared_ptr<const FlowMethod> MakeFlowMethod(const FlowOptions& options);

}  // namespace ocula::engine
