// A pass for GPUs by a rectangle: one launch of kernels/morphology/rectangle_tiles.cl.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/tiles.h"

namespace ocula::engine {
namespace {

// A tile's outputs along the line and across it. Rows are one of the two, and words the other.
struct Extent {
  int along = 0;
  int across = 0;
};

// The smallest tile that keeps a work-group busy and makes good use of the `extra` that it loads
// along the line. Those of long lines are thinner.
std::optional<Extent> ChooseExtent(const Tiles& tiles, bool is_row, int extra) {
  // After the tile come a word for each row that it needs, and later what the last turn overruns.
  const int room = tiles.local_words - tiles.turn * tiles.group_size - 1;
  const Extent usual = is_row ? Extent{Env("T_HALONG", 512), Env("T_HACROSS", 1) * tiles.batch} : Extent{0, 16};
  const int thinnest = is_row ? 1 : 2 * tiles.words;
  for (int across = usual.across; across >= thinnest; across /= 2) {
    const int along = (room / (is_row ? across : across + 1) - extra) / tiles.words * tiles.words;
    if (along >= (across > thinnest ? extra * Env("T_THIN", 100) / 100 : extra / 3))
      return Extent{std::min(along, std::max(usual.along, Env("T_EXTRA", 4) * extra)), across};
  }
  return std::nullopt;
}

// The length of equal pieces that cover `whole`, each at most `most`, which is a `multiple`.
int EvenPiece(int whole, int most, int multiple) {
  return Narrow(RoundUp(DivideUp(whole, DivideUp(whole, most)), multiple));
}

}  // namespace

std::optional<Pass> MakeRectanglePass(PlanBuilder& plan, const TensorSpec& image, const Rect& bounds,
                                 const Outside& outside) {
  const Tiles tiles(image.type);
  // Otherwise the tile holds a column of cells.
  const bool is_row = bounds.height <= kTallestWholeRectangle;
  if (!is_row && bounds.width > 1) return std::nullopt;
  const int channels = Narrow(image.channels());
  const int extra_words = Narrow(RoundUp(int64_t{bounds.width - 1} * channels, tiles.block_width()) / tiles.per_word);
  const std::optional<Extent> extent = ChooseExtent(tiles, is_row, is_row ? extra_words : bounds.height - 1);
  if (!extent) return std::nullopt;
  const Size most = is_row ? Size{extent->along, extent->across} : Size{extent->across, extent->along};
  const Address border_value = PlaceBorderValue(plan, image.type, outside.value);

  return [=, &plan](const ImageView& source, const PassOutput& output) {
    DeviceTensor result = plan.NewTensor(Resized(source.spec, output.window.width, output.window.height));
    const MorphologyTarget target = DescribeTarget(result, output);
    const int width = EvenPiece(target.width, most.width * tiles.per_word, is_row ? tiles.block_width() : most.width * tiles.per_word);
    const int height = EvenPiece(target.height, most.height, is_row ? most.height : 1);
    const int pitch = width / tiles.per_word + extra_words;
    plan.AddLaunch(tiles.Kernel("morphology_rectangle_tiles"),
                   MorphologyRectangleTask{.at = {source.address, result.address, output.other.address, border_value},
                                      .source = DescribeSource(source, output.window, bounds, outside.border),
                                      .target = target,
                                      .tile_width = width,
                                      .tile_height = height,
                                      .tile_pitch = pitch,
                                      .tile_rows = is_row ? height : height + bounds.height - 1,
 .window = is_row ? bounds.height : 1,
                                      .length = is_row ? bounds.width : bounds.height,
                                      .stride = is_row ? channels : pitch * tiles.per_word},
                   DivideUp(target.width, width) * DivideUp(target.height, height));
    return result;
  };
}

}  // namespace ocula::engine
