// Pictures of flow fields, as uint8 BGR images.
#pragma once

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula::cli {

// Hue shows direction (red is rightwards, then yellow and green turning downwards) and saturation
// shows speed, which is full at the field's 99th percentile. Vectors that are not finite are black.
Tensor ColourWheel(const Tensor& flow);

// Arrows over a darkened `frame`, at their true length. Vector (column, row) of `flow` lies at the
// pixel origin + (column, row) * step.
Tensor Arrows(const Tensor& frame, const Tensor& flow, Point origin, Size step);

}  // namespace ocula::cli
