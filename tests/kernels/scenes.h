// Frames with motion in them.
#pragma once

#include <cmath>

#include "tests/support/support.h"

namespace ocula::test {

// Waves in several directions, with some noise, seen at `time`. They drift and slowly shear.
inline Tensor Waves(ElementType type, int width, int height, double time, Random& random) {
  std::vector<double> pixels;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double x = column - time * (1.3 + 0.004 * row);
      const double y = row + time * 0.7;
      pixels.push_back(128 + 40 * std::sin(x / 3.1) + 35 * std::cos(y / 2.7) +
                       30 * std::sin((x + 2 * y) / 13) + random.Real(-4, 4));
    }
  }
  return MakeTensor(type, {height, width}, pixels);
}

}  // namespace ocula::test
