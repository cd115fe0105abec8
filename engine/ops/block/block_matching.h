#pragma once

#include <memory>

#include "engine/core/job.h"
#include "engine/ops/flow/method.h"
#include "ocula/flow_options.h"

namespace ocula::engine::block {

// Optical flow by block matching.
std::shared_ptr<const flow::FlowMethod> MakeFlowMethod(const BlockFlowOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::block
