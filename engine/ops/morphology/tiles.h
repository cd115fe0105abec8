// The host's side of the morphology kernels for GPUs.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "engine/ops/morphology/pass.h"

namespace ocula::engine::morphology {

// The tunables for one type of pixel.
struct Tiles {
  Tiles(const DeviceTraits& device, ElementType its_type)
      : type(its_type),
        per_word(std::max(4 / SizeOf(type), 1)),
        word_bytes(per_word * SizeOf(type)),
        pairs_minima(device.has_ptx && device.has_paired_minima && per_word == 4) {}

  int block_width() const { return words * per_word; }
  // For a tile in local memory. After it come a word for each row that it needs, and later what the
  // last turn overruns.
  int room() const { return local_words - turn * group_size - 1; }

  // One program has the kernels for elements of any size.
  KernelSpec Kernel(std::string name) const;
  // Each of these takes as long to compile as all those, so it is a program of its own.
  KernelSpec SmallKernel(int side, bool is_round) const;

  ElementType type;
  int per_word;  // Elements.
  int word_bytes;
  bool pairs_minima;
  int group_size = 128;
  int stacks = 32;  // Of blocks, side by side in a group.
  // A work-item's block. Wider pixels wait for memory, so taller blocks would gain nothing.
  int words = 2;
  int rows = 4;
  int small_rows = per_word == 4 ? 8 : 4;
  // For tiles in local memory, of which every device has this much.
  int local_words = (31 << 10) / word_bytes;
  int batch = 8;
  int turn = 8;
  int line = 16;  // The words that a work-item collects runs for.
};

// The four kinds of Pass among which MakeTilesPass() chooses. This one takes any element.
Pass MakeProbesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                    const Outside& outside);
// For a square or a disk of side 3 or 5 at `bounds`.
Pass MakeSmallPass(PlanBuilder& plan, const TensorSpec& image, const Rect& bounds, bool is_round,
                   const Outside& outside);
// For a rectangle at `bounds`. Nothing if it is too large for local memory.
std::optional<Pass> MakeRectanglePass(PlanBuilder& plan, const TensorSpec& image,
                                      const Rect& bounds, const Outside& outside);
// For any element. Nothing if it is too large for local memory.
std::optional<Pass> MakeRunsPass(PlanBuilder& plan, const TensorSpec& image,
                                 const std::vector<ElementRun>& runs, const Outside& outside);

}  // namespace ocula::engine::morphology
