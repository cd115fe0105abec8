// Integral images and the statistics of rectangles, as plain loops that assume valid input.
#pragma once

#include <vector>

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula::reference {

// The tables are exact for integer images whose sums are under 2^53.
std::vector<double> UprightIntegral(const Tensor& image, bool squared);
std::vector<double> TiltedIntegral(const Tensor& image);

struct Statistics {
  double sum = 0;
  double mean = 0;
  double variance = 0;
};

// One for each channel of each rectangle, which is clipped to the image.
std::vector<Statistics> RectangleStatistics(const Tensor& image, const std::vector<Rect>& rects);

}  // namespace ocula::reference
