#pragma once

#include "engine/ops/warp/steps.h"

namespace ocula::engine::warp {

// The result and, if the options ask for it, its coverage. `matrix` is float32 [2, 3] or [3, 3].
absl::StatusOr<Values> PlanWarp(PlanBuilder& plan, const DeviceTensor& image,
                                const DeviceTensor& matrix, const WarpOptions& options);

}  // namespace ocula::engine::warp
