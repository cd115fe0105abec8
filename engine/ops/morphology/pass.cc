#include "engine/ops/morphology/pass.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "engine/core/arithmetic.h"

namespace ocula::engine {
namespace {

#include "kernels/morphology/tasks.inc"

static_assert(kBorderIgnore == static_cast<int>(Border::kIgnore) &&
              kBorderReflect101 == static_cast<int>(Border::kReflect101));

// The tunables of kernels/morphology/runs_tiles.cl. Two levels of a tile stay under 32 KiB.
struct Tiles {
  int width;
  int height;
  int block_side;
  int group_size = 256;
};

Tiles TilesFor(ElementType type) {
  if (SizeOf(type) <= 2) return {64, 32, 32};
  return SizeOf(type) == 4 ? Tiles{64, 32, 16} : Tiles{32, 16, 16};
}

KernelSpec KernelFor(ElementType type, const Tiles& tiles) {
  const int size = SizeOf(type);
  const std::string key =
      size == 1 ? "uchar" : (size == 2 ? "ushort" : (size == 4 ? "uint" : "ulong"));
  const std::string key_max =
      absl::StrCat(~uint64_t{0} >> (64 - 8 * size), size == 8 ? "ul" : (size == 4 ? "u" : ""));
  const std::string extreme =
      IsFloat(type) ? Define("PIXEL_MAX", size == 4 ? "FLT_MAX" : "DBL_MAX")
                    : Define("PIXEL_MIN", type == ElementType::kInt16 ? "SHRT_MIN" : "0");
  return {{{"common/border.cl", "morphology/tasks.inc",
            IsFloat(type) ? "morphology/keys_float.cl" : "morphology/keys_integer.cl",
            "morphology/runs_tiles.cl"},
           tiles.group_size,
           {Define("PIXEL", KernelTypeName(type)), extreme, Define("KEY", key),
            Define("KEY_MAX", key_max), Define("TILE_WIDTH", tiles.width),
            Define("TILE_HEIGHT", tiles.height), Define("BLOCK_SIDE", tiles.block_side)}},
          "morphology_runs_tiles"};
}

template <typename Pixel>
Address Saturated(PlanBuilder& plan, double value) {
  using Range = std::numeric_limits<Pixel>;
  if (Range::is_integer) value = std::nearbyint(value);
  if (Range::is_integer || std::isfinite(value)) {
    value = std::clamp<double>(value, Range::lowest(), Range::max());
  }
  return plan.Constant(std::vector{static_cast<Pixel>(value)});
}

Address BorderPixel(PlanBuilder& plan, ElementType type, double value) {
  if (type == ElementType::kUint8) return Saturated<uint8_t>(plan, value);
  if (type == ElementType::kUint16) return Saturated<uint16_t>(plan, value);
  if (type == ElementType::kInt16) return Saturated<int16_t>(plan, value);
  if (type == ElementType::kFloat32) return Saturated<float>(plan, value);
  return Saturated<double>(plan, value);
}

// Cuts the runs along a grid of squares, and groups the pieces by square.
std::map<std::pair<int, int>, std::vector<Run>> CutIntoBlocks(const std::vector<Run>& runs,
                                                              int side) {
  const int top = runs.front().y;
  const int left = std::ranges::min(runs, {}, &Run::left).left;
  std::map<std::pair<int, int>, std::vector<Run>> blocks;
  for (const Run& run : runs) {
    for (int x = run.left; x < run.right;) {
      const int column = (x - left) / side;
      const int end = std::min(run.right, left + (column + 1) * side);
      blocks[{(run.y - top) / side, column}].push_back({run.y, x, end});
      x = end;
    }
  }
  return blocks;
}

// Appends the probes that cover `runs`.
ElementBlock DescribeBlock(const std::vector<Run>& runs, int tile_pitch, std::vector<int>& probes) {
  ElementBlock block{.left = std::ranges::min(runs, {}, &Run::left).left, .top = runs.front().y};
  block.width = std::ranges::max(runs, {}, &Run::right).right - block.left;
  block.height = runs.back().y + 1 - block.top;
  std::array<std::vector<int>, kMaxLevels> by_level;
  for (const Run& run : runs) {
    const int length = run.right - run.left;
    const int level = static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 1;
    const int start = (run.y - block.top) * tile_pitch + run.left - block.left;
    by_level[level].push_back(start);
    if (length > 1 << level) by_level[level].push_back(start + length - (1 << level));
    block.levels = std::max(block.levels, level + 1);
  }
  block.level_starts[0] = Narrow(std::ssize(probes));
  for (int level = 0; level < block.levels; ++level) {
    probes.insert(probes.end(), by_level[level].begin(), by_level[level].end());
    block.level_starts[level + 1] = Narrow(std::ssize(probes));
  }
  return block;
}

}  // namespace

MorphologyPass::MorphologyPass(PlanBuilder& plan, const TensorSpec& image,
                               const std::vector<Run>& runs, const MorphologyOptions& options)
    : border_(options.border), border_value_(BorderPixel(plan, image.type, options.border_value)) {
  const Tiles tiles = TilesFor(image.type);
  kernel_ = KernelFor(image.type, tiles);
  groups_ = DivideUp(image.columns(), tiles.width) * DivideUp(image.rows(), tiles.height) *
            image.channels();

  std::vector<ElementBlock> blocks;
  std::vector<int> probes;
  for (const auto& [square, pieces] : CutIntoBlocks(runs, tiles.block_side)) {
    blocks.push_back(DescribeBlock(pieces, tiles.width + tiles.block_side, probes));
  }
  block_count_ = Narrow(std::ssize(blocks));
  blocks_ = plan.Constant(std::move(blocks));
  probes_ = plan.Constant(std::move(probes));
}

DeviceTensor MorphologyPass::Apply(PlanBuilder& plan, const DeviceTensor& source, Extreme extreme,
                                   const Combine& combine) const {
  DeviceTensor target = plan.NewTensor(source.spec);
  plan.AddLaunch(kernel_,
                 MorphologyTask{.at = {source.address, target.address, combine.other, blocks_,
                                       probes_, border_value_},
                                .width = source.width(),
                                .height = source.height(),
                                .channels = Narrow(source.spec.channels()),
                                .pitch = source.pitch(),
                                .block_count = block_count_,
                                .dilate = extreme == Extreme::kMaximum ? 1 : 0,
                                .border = static_cast<int>(border_),
                                .combine = combine.kind},
                 groups_);
  return target;
}

}  // namespace ocula::engine
