#pragma once

#include <memory>

#include "engine/ops/flow/method.h"
#include "ocula/flow_options.h"

namespace ocula::engine {

// Optical flow by block matching.
std::shared_ptr<const FlowMethod> MakeFlowMethod(const BlockFlowOptions& options);

}  // namespace ocula::engine
