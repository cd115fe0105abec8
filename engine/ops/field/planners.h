// Whole jobs of either flow method. Those that compare download what DownloadField() does.
#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "engine/core/job.h"
#include "engine/core/stream_steps.h"
#include "ocula/flow_options.h"

namespace ocula::engine {

Planner FlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                    const FlowOptions& options, FlowResultOptions result = {});

Planner BlockFlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                         const BlockFlowOptions& options, FlowResultOptions result = {});

// Fails if the options are not valid.
absl::StatusOr<std::shared_ptr<const StreamSteps>> FlowStreamSteps(
    const FlowStreamOptions& options);

}  // namespace ocula::engine
