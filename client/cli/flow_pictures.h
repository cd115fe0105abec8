// Pictures of flow fields, as uint8 BGR images.
#pragma once

#include "ocula/tensor.h"

namespace ocula::cli {

// Hue shows direction (red is rightwards, then yellow and green turning downwards) and saturation
// shows speed, which is full at the field's 99th percentile. Vectors that are not finite are black.
Tensor ColourWheel(const Tensor& flow);

}  // namespace ocula::cli
