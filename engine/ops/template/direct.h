// Correlation pixel by pixel, as in kernels/template/direct.cl. Its sums must be exact.
#pragma once

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

// Whether it is possible, and quicker than transforms or the only way.
bool PrefersDirect(const DeviceTraits& device, const Inputs& inputs);

// Its planes are of int64.
Correlations PlanDirect(PlanBuilder& plan, const Inputs& band, WindowSums wanted);

}  // namespace ocula::engine::templates
