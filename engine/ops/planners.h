// Whole jobs of one step: upload the inputs, run one operation, download its results. Each planner
// shares its tensors' elements.
#pragma once

#include "engine/core/job.h"
#include "engine/ops/field/planners.h"
#include "engine/ops/integral/planners.h"
#include "ocula/morphology_options.h"

namespace ocula::engine {

// Downloads the image.
Planner MorphologyPlanner(Tensor image, MorphologyOptions options);

}  // namespace ocula::engine
