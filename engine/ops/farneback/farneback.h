#pragma once

#include <memory>

#include "engine/core/job.h"
#include "engine/ops/flow/method.h"
#include "ocula/flow_options.h"

namespace ocula::engine::farneback {

// Dense optical flow by Farneback's method.
std::shared_ptr<const flow::FlowMethod> MakeFlowMethod(const FlowOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::farneback
