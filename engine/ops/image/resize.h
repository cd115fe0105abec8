// An image on the device at another size. proto/ocula/v1/image_steps.proto defines the result.
#pragma once

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "engine/ops/image/steps.h"

namespace ocula::engine::image {

// Takes what that file allows, and returns a new tensor.
absl::StatusOr<DeviceTensor> PlanResize(PlanBuilder& plan, const DeviceTensor& image,
                                        const ResizeOptions& options);

}  // namespace ocula::engine::image
