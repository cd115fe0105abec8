// From proto/ocula/v1/integral.proto.
#pragma once

#include <optional>

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula {

// generated: struct IntegralOptions

struct IntegralOptions {
  // Whether to return the sums of pixels. It has no effect with rectangles.
  bool sum = true;
  // Whether to return the sums of squared pixels.
  bool squared = false;
  // Whether to return the sums of triangles, from which those of rectangles turned by 45 degrees
  // follow.
  bool tilted = false;
  // The type of the sums and the tilted sums. By default float64, but for uint8 int32 if 255 *
  // width * height fits, and int64 if not. One of int32, int64, float32, float64.
  std::optional<ElementType> sum_type;
  // The type of the squared sums. By default float64. One of int32, int64, float32, float64.
  std::optional<ElementType> squared_type;
  // Lets integer tables wrap, as OpenCV's do. The sum of a rectangle is still right if it fits the
  // type itself.
  bool allow_wraparound = false;
  // Works as if the image were cropped to this, so tables have its size and rectangles count from
  // its corner. It must lie inside the image, and not be empty. Unset means the whole image.
  std::optional<Rect> region;
  // int32 [count, 4]: the x, y, width and height of from 0 to ten million rectangles, whose
  // statistics come back instead of any table. Each is clipped to the image, and must then hold a
  // pixel. squared, tilted, sum_type, squared_type and allow_wraparound must be unset.
  std::optional<Tensor> rectangles;
  // The type of the rectangles' means and variances. By default float64. Only with rectangles. One
  // of float32, float64.
  std::optional<ElementType> statistics_type;
};
// end generated

}  // namespace ocula
