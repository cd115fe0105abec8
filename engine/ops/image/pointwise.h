// The steps in which an element of the result depends on one place in the input. Each takes what
// proto/ocula/v1/image_steps.proto allows, and returns a new tensor.
#pragma once

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "engine/ops/image/steps.h"

namespace ocula::engine::image {

absl::StatusOr<DeviceTensor> PlanConvert(PlanBuilder& plan, const DeviceTensor& image,
                                         const ConvertOptions& options);

absl::StatusOr<DeviceTensor> PlanCrop(PlanBuilder& plan, const DeviceTensor& image,
                                      const Rect& region);

absl::StatusOr<DeviceTensor> PlanInRange(PlanBuilder& plan, const DeviceTensor& image,
                                         const InRangeOptions& options);

enum class Arithmetic { kDifference, kAbsoluteDifference, kMinimum, kMaximum };

absl::StatusOr<DeviceTensor> PlanArithmetic(PlanBuilder& plan, const DeviceTensor& first,
                                            const DeviceTensor& second, Arithmetic operation);

DeviceTensor PlanMagnitude(PlanBuilder& plan, const DeviceTensor& flow);

}  // namespace ocula::engine::image
