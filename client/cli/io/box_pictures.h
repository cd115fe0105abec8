// Pictures of what was found in an image.
#pragma once

#include <vector>

#include "ocula/tensor.h"

namespace ocula::cli {

// The packed pixels of the copy below, with nothing drawn on it.
std::vector<uint8_t> ColourPixels(const Tensor& image);

// A uint8 BGR copy of `image`, which has 1 to 4 channels, with each of `boxes` outlined. Those are
// [count, 4]: x, y, width and height. Types other than uint8 are scaled so the brightest is white.
Tensor DrawBoxes(const Tensor& image, const Tensor& boxes);

}  // namespace ocula::cli
