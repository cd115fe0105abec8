// Looking for a template over scales and angles.
#pragma once

#include "engine/ops/template/template.h"

namespace ocula::engine::templates {

inline bool HasPoses(const TemplateOptions& options) {
  return options.peaks && (!options.peaks->scales.empty() || !options.peaks->angles.empty());
}

// The inputs are valid, but that the pattern may be the larger. `scores` has each pixel's best with
// the template's centre there, and the peaks end with their poses.
absl::StatusOr<TemplateMatch> PlanPoses(PlanBuilder& plan, const Inputs& inputs, Method method,
                                        const PeakOptions& options);

}  // namespace ocula::engine::templates
