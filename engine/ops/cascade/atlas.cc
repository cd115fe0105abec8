#include "engine/ops/cascade/atlas.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/cascade/checked_cascade.h"
#include "engine/ops/image/shrink.h"

namespace ocula::engine::cascade {
namespace {

// Puts bands on shelves, each of which is as high as its first.
class Packer {
 public:
  Packer(int width, int most_height) : width_(width), most_height_(most_height) {}

  Rect Place(Size size) {
    auto shelf = std::ranges::find_if(gaps_, [size](const Rect& gap) {
      return gap.width >= size.width && gap.height >= size.height;
    });
    if (shelf == gaps_.end()) {
      if (atlases_.empty() || atlas().size.height + size.height > most_height_) {
        atlases_.push_back({.size = {width_, 0}});
        gaps_.clear();
      }
      shelf = gaps_.insert(gaps_.end(), {0, atlas().size.height, width_, size.height});
      atlas().size.height += size.height;
    }
    const Rect place = {shelf->x, shelf->y, size.width, size.height};
    const int taken = Narrow(RoundUp(size.width, image::kShrinkAlignment));
    shelf->x += taken;
    shelf->width -= taken;
    return place;
  }

  // The one that holds the last place.
  Atlas& atlas() { return atlases_.back(); }
  std::vector<Atlas> Finish() && { return std::move(atlases_); }

 private:
  const int width_;
  const int most_height_;
  std::vector<Atlas> atlases_;
  std::vector<Rect> gaps_;  // What is left of each shelf.
};

}  // namespace

std::vector<Atlas> PackLayers(std::span<const CascadeLayer> layers, Size window,
                              int64_t most_pixels) {
  if (layers.empty()) return {};
  const int width = Narrow(RoundUp(layers[0].size.width, image::kShrinkAlignment));
  // Bands overlap by a window, which must not be most of them.
  const int most_height = std::max(Narrow(most_pixels / width), 2 * window.height);
  Packer packer(width, most_height);
  int64_t first_word = 0;
  for (const CascadeLayer& layer : layers) {
    const int most_rows = (most_height - window.height) / layer.step + 1;
    for (int row = 0; row < layer.rows; row += most_rows) {
      const int rows = std::min(most_rows, layer.rows - row);
      const Rect place = packer.Place({layer.size.width, (rows - 1) * layer.step + window.height});
      packer.atlas().bands.push_back({&layer, row, rows, first_word, place});
      first_word += rows * layer.words_in_row();
    }
  }
  return std::move(packer).Finish();
}

}  // namespace ocula::engine::cascade
