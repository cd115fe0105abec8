// A pass for GPUs by a rectangle: one launch of kernels/morphology/rectangle_tiles.cl.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/tiles.h"

namespace ocula::engine::morphology {
namespace {

// Enough to keep a compute unit busy.
constexpr int kGroupsForUnit = 8;

// A tile's outputs along the direction in which it widens, and across that. One counts words, and
// the other rows.
struct Extent {
  int along = 0;
  int across = 0;
};

// A tile that keeps a work-group busy, and is up to four times the `extra` that it must load along
// its length. For a long rectangle it is thinner.
std::optional<Extent> ChooseExtent(const Tiles& tiles, bool widens_rows, int extra) {
  const Extent usual = widens_rows ? Extent{4 * tiles.group_size, tiles.batch} : Extent{0, 16};
  const int thinnest = widens_rows ? 1 : 2 * tiles.words;
  for (int across = usual.across; across >= thinnest; across /= 2) {
    const int along =
        (tiles.room() / (widens_rows ? across : across + 1) - extra) / tiles.words * tiles.words;
    if (along >= (across > thinnest ? extra : extra / 3))
      return Extent{std::min(along, std::max(usual.along, 4 * extra)), across};
  }
  return std::nullopt;
}

// The length of equal pieces that cover `whole`, each at most `most`, which is a `multiple`.
int EvenPiece(int whole, int most, int multiple) {
  return Narrow(RoundUp(DivideUp(whole, DivideUp(whole, most)), multiple));
}

}  // namespace

std::optional<Pass> MakeRectanglePass(PlanBuilder& plan, const TensorSpec& image,
                                      const Rect& bounds, const Outside& outside) {
  const Tiles tiles(plan.device(), image.type);
  // Otherwise it widens columns, which leaves no way to take in a second column of cells.
  const bool widens_rows = bounds.height <= kTallestWholeRectangle;
  if (!widens_rows && bounds.width > 1) return std::nullopt;
  const int channels = Narrow(image.channels());
  const int extra_words =
      Narrow(RoundUp(int64_t{bounds.width - 1} * channels, tiles.block_width()) / tiles.per_word);
  const std::optional<Extent> extent =
      ChooseExtent(tiles, widens_rows, widens_rows ? extra_words : bounds.height - 1);
  if (!extent) return std::nullopt;
  const Size most =
      widens_rows ? Size{extent->along, extent->across} : Size{extent->across, extent->along};
  const Address border_value = PlaceBorderValue(plan, image.type, outside.value);

  return [=, &plan](const ImageView& source, const PassOutput& output) {
    DeviceTensor result =
        plan.NewTensor(Resized(source.spec, output.window.width, output.window.height));
    const MorphologyTarget target = DescribeTarget(result, output);
    const int most_width = most.width * tiles.per_word;
    const int width =
        widens_rows ? EvenPiece(target.width, most_width, tiles.block_width()) : most_width;
    const int pitch = width / tiles.per_word + extra_words;
    // A narrow image leaves room for taller tiles. Each row also needs a word for its offset.
    const int64_t stacked = std::min<int64_t>(
        (most.width + extra_words) / (pitch + 1),
        target.height / most.height / kGroupsForUnit / plan.device().compute_units);
    const int height = widens_rows ? most.height * std::max(Narrow(stacked), 1)
                                   : EvenPiece(target.height, most.height, 1);
    plan.AddLaunch(tiles.Kernel("morphology_rectangle_tiles"),
                   MorphologyLocalTask{
                       .at = {source.address, result.address, output.other.address, border_value},
                       .source = DescribeSource(source, output.window, bounds, outside.border),
                       .target = target,
                       .tile_width = width,
                       .tile_height = height,
                       .tile_pitch = pitch,
                       .tile_rows = widens_rows ? height : height + bounds.height - 1,
                       .window = widens_rows ? bounds.height : 1,
                       .length = widens_rows ? bounds.width : bounds.height,
                       .stride = widens_rows ? channels : pitch * tiles.per_word},
                   DivideUp(target.width, width) * DivideUp(target.height, height));
    return result;
  };
}

}  // namespace ocula::engine::morphology
