// Packs a detection's layers side by side into a few images, so that one integral table serves
// many layers. A layer that does not fit is cut into bands of whole rows of windows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/ops/cascade/layers.h"

namespace ocula::engine::cascade {

struct Atlas {
  struct Band {
    const CascadeLayer* layer = nullptr;
    int first_row = 0;  // Of the layer's windows.
    int rows = 0;
    int64_t first_word = 0;  // Among the hits of all layers.
    Rect place;              // Its pixels in the atlas.
  };

  Size size;
  std::vector<Band> bands;
};

// The atlases have one width, and at most `most_pixels` unless a few rows of windows need more.
// They point into `layers`.
std::vector<Atlas> PackLayers(std::span<const CascadeLayer> layers, Size window,
                              int64_t most_pixels);

}  // namespace ocula::engine::cascade
