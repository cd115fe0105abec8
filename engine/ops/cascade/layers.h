// Which windows a detection tries. The image is shrunk to a layer for each size of box, and the
// cascade's own window slides over that. Every rounding is OpenCV's, since a window more or less
// changes a box.
#pragma once

#include <cstdint>
#include <vector>

#include "ocula/cascade_options.h"

namespace ocula::engine::cascade {

struct CascadeLayer {
  int64_t words_in_row() const;
  int64_t words() const { return rows * words_in_row(); }

  float scale = 1;
  Size size;
  Size box;  // A window's size in the image.
  // The grid of windows, which are `step` of the layer's pixels apart.
  int columns = 0;
  int rows = 0;
  int step = 0;
};

struct CascadeLayers {
  // From the largest. Empty if the image is smaller than the window.
  std::vector<CascadeLayer> layers;
  // The options' limits left no size of box, so the one layer is the nearest to min_size.
  bool is_outside_limits = false;
};

// The options must be valid.
CascadeLayers ChooseLayers(Size image, Size window, const DetectOptions& options);

}  // namespace ocula::engine::cascade
