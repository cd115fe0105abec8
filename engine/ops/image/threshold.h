// Masks of where an image on the device is above a level. Each function takes what
// proto/ocula/v1/image_steps.proto allows, and returns new tensors.
#pragma once

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"

namespace ocula::engine::image {

DeviceTensor PlanThreshold(PlanBuilder& plan, const DeviceTensor& image, double level, bool invert);

struct OtsuResult {
  DeviceTensor mask;
  DeviceTensor level;
};

absl::StatusOr<OtsuResult> PlanOtsu(PlanBuilder& plan, const DeviceTensor& image, bool invert);

}  // namespace ocula::engine::image
