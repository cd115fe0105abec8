// The half of Farneback's method that looks at each frame alone.
#pragma once

#include <vector>

#include "engine/core/plan_builder.h"
#include "ocula/flow_options.h"

namespace ocula::engine::farneback {

// A frame's polynomial expansion on each layer, finest first, in the layout of the device's
// kernels.
using Expansion = std::vector<DeviceTensor>;

// Expands valid grey frames of one size and type. All frames and layers share launches.
std::vector<Expansion> PlanExpansions(PlanBuilder& plan, const std::vector<DeviceTensor>& frames,
                                      const FlowOptions& options);

}  // namespace ocula::engine::farneback
