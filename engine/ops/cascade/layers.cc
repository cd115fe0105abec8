#include "engine/ops/cascade/layers.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/ops/cascade/checked_cascade.h"

namespace ocula::engine::cascade {
namespace {

template <typename Real>
Size Scaled(Size size, Real factor) {
  return {Narrow(std::lrint(static_cast<Real>(size.width) * factor)),
          Narrow(std::lrint(static_cast<Real>(size.height) * factor))};
}

bool FitsIn(Size inner, Size outer) {
  return inner.width <= outer.width && inner.height <= outer.height;
}

CascadeLayer LayerAt(float scale, Size image, Size window) {
  const Size size = {Narrow(std::lrint(static_cast<float>(image.width) / scale)),
                     Narrow(std::lrint(static_cast<float>(image.height) / scale))};
  return {.scale = scale, .size = size, .box = Scaled(window, scale), .step = scale < 2 ? 2 : 1};
}

// OpenCV shares each layer's rows among a number of stripes that the first layer's width sets. It
// rounds down in doing so, which sometimes loses the last row.
void PlaceWindows(std::vector<CascadeLayer>& layers, Size window) {
  std::erase_if(layers, [&](const CascadeLayer& layer) { return !FitsIn(window, layer.size); });
  for (CascadeLayer& layer : layers) {
    const int64_t stripes = DivideUp(layers[0].size.width - window.width + 1, 32);
    const int tops = layer.size.height - window.height + 1;
    layer.columns = (layer.size.width - window.width) / layer.step + 1;
    layer.rows = Narrow(
        std::min(DivideUp(tops, layer.step), RoundUp(std::max(tops / layer.step, 1), stripes)));
  }
}

}  // namespace

int64_t CascadeLayer::words_in_row() const { return DivideUp(columns, kWordBits); }

CascadeLayers ChooseLayers(Size image, Size window, const DetectOptions& options) {
  std::vector<CascadeLayer> all;
  double scale = 1;
  while (FitsIn(Scaled(window, scale), image)) {
    all.push_back(LayerAt(static_cast<float>(scale), image, window));
    scale *= options.scale_factor;
  }

  const Size least = options.min_size;
  const Size most = {options.max_size.width > 0 ? options.max_size.width : image.width,
                     options.max_size.height > 0 ? options.max_size.height : image.height};
  CascadeLayers chosen;
  for (const CascadeLayer& layer : all) {
    if (FitsIn(least, layer.box) && FitsIn(layer.box, most)) chosen.layers.push_back(layer);
  }
  if (chosen.layers.empty() && !all.empty()) {
    chosen.is_outside_limits = true;
    chosen.layers = {std::ranges::min(all, {}, [least](const CascadeLayer& layer) {
      return std::hypot(layer.box.width - least.width, layer.box.height - least.height);
    })};
  }
  PlaceWindows(chosen.layers, window);
  return chosen;
}

}  // namespace ocula::engine::cascade
