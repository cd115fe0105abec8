// Erosion, dilation and the operations made of them.
#pragma once

#include "absl/status/statusor.h"
#include "engine/core/job.h"
#include "engine/core/plan_builder.h"
#include "ocula/morphology_options.h"

namespace ocula::engine::morphology {

// Validates everything. Returns a new image of the same type and channels, and the region's size.
absl::StatusOr<DeviceTensor> PlanMorphology(PlanBuilder& plan, const DeviceTensor& image,
                                            const MorphologyOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::morphology
