// Multi-scale detection with a Haar cascade. proto/ocula/v1/cascade.proto defines the results.
#pragma once

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "engine/ops/cascade/checked_cascade.h"

namespace ocula::engine::cascade {

// What the device leaves for ReadBoxes().
struct WindowHits {
  // One for every window that is tried. So any number of candidates fit, always in the same order.
  DeviceTensor bits;
  // Empty, of shape [0, height, width]: a step's finish learns only what its tensors say.
  DeviceTensor image_size;
};

// Validates everything.
absl::StatusOr<WindowHits> PlanDetect(PlanBuilder& plan, const DeviceTensor& image,
                                      const CheckedCascade& cascade, const DetectOptions& options);

struct DetectedBoxes {
  Tensor boxes;
  Tensor neighbors;
};

// Finishes on the host, given the downloaded WindowHits and what they were planned with.
absl::StatusOr<DetectedBoxes> ReadBoxes(const Tensor& bits, const Tensor& image_size,
                                        const CheckedCascade& cascade,
                                        const DetectOptions& options);

}  // namespace ocula::engine::cascade
