#pragma once

#include "absl/status/status.h"
#include "ocula/cascade_options.h"

namespace ocula::engine::cascade {

// The sum of such a window's squares fits 32 bits, and that of its pixels a float.
inline constexpr int kMaxWindowSide = 256;

// Checks all that proto/ocula/v1/cascade.proto asks. With a cascade that passes, kernels read only
// inside its window, and every walk down a tree ends.
absl::Status ValidateCascade(const CascadeModel& model);

}  // namespace ocula::engine::cascade
