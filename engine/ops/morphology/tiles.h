// The host's side of the morphology kernels for GPUs.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/ops/morphology/pass.h"

namespace ocula::engine {

inline int Env(const char* n, int d) { const char* v = getenv(n); return v ? atoi(v) : d; }  // TUNE

// The tunables for one type of pixel.
struct Tiles {
  explicit Tiles(ElementType its_type)
      : type(its_type), per_word(std::max(4 / SizeOf(type), 1)), word_bytes(per_word * SizeOf(type)) {}

  int block_width() const { return words * per_word; }

  // All the kernels are in one program, so the first element for a type compiles all there is.
  KernelSpec Kernel(std::string name) const;

  ElementType type;
  int per_word;  // Elements.
  int word_bytes;
  int group_size = Env("T_GROUP", 128);
  int items_across = Env("T_ITEMS", 32);
  // A work-item's block.
  int words = Env("T_WORDS", 2);
  int rows = Env("T_ROWS", 4);
  int square_rows = Env("T_BOX", 8);
  // Every device has this much local memory.
  int local_words = (Env("T_LOCAL", 31) << 10) / word_bytes;
  int batch = Env("T_BATCH", 8);
  int turn = Env("T_TURN", 4);
};

// For a rectangle at `bounds`. Nothing if it is too large for local memory.
std::optional<Pass> MakeRectanglePass(PlanBuilder& plan, const TensorSpec& image, const Rect& bounds,
                                 const Outside& outside);

}  // namespace ocula::engine
