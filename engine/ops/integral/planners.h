// The whole job of an integral request.
#pragma once

#include "engine/core/job.h"
#include "ocula/integral_options.h"

namespace ocula::engine {

// Downloads the sum, the squared sum and the tilted sum, each if asked for. With rectangles it
// downloads their sums, means and variances instead. It shares its tensors' elements.
Planner IntegralPlanner(Tensor image, IntegralOptions options);

}  // namespace ocula::engine
