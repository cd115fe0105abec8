// Dense optical flow by Farneback's method.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "ocula/flow_options.h"

namespace ocula::engine {

absl::Status CheckFlowOptions(const FlowOptions& options);

// Checks a frame against options that are valid.
absl::Status CheckFlowFrame(const PlanBuilder& plan, absl::string_view field,
                            const TensorSpec& frame, const FlowOptions& options);

// Warns if `frames`, being floats inside 0 to 1, are too faint to give any flow.
void WarnOfFaintFrames(PlanBuilder& plan, const std::vector<Tensor>& frames,
                       const FlowOptions& options);

// Validates everything. Returns float32 [height, width, 2].
absl::StatusOr<DeviceTensor> PlanFarneback(PlanBuilder& plan, const DeviceTensor& first,
                                           const DeviceTensor& second,
                                           const std::optional<DeviceTensor>& initial_flow,
                                           const FlowOptions& options);

}  // namespace ocula::engine
