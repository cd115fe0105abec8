#include "engine/ops/morphology/tiles.h"

namespace ocula::engine {

KernelSpec Tiles::Kernel(std::string name) const {
  ProgramSpec program = MorphologyProgram(type, per_word, group_size);
  program.files.insert(program.files.end(),
                       {"morphology/minima.cl", "morphology/tiles.cl", "morphology/probe_tiles.cl",
                        "morphology/square_tiles.cl", "morphology/rectangle_tiles.cl"});
  program.defines.insert(
      program.defines.end(),
      {Define("KEY", UnsignedTypeName(SizeOf(type))),
       Define("CHUNK", UnsignedTypeName(word_bytes, words)), Define("WORDS", words),
       Define("TILE_ITEMS", items_across), Define("ROWS", rows), Define("SQUARE_ROWS", square_rows),
       Define("LOCAL_WORDS", local_words), Define("BATCH", batch), Define("TURN", turn)});
  return {std::move(program), std::move(name)};
}

Pass MakeTilesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
                   const Outside& outside) {
  // Up to this many cells, probing each is quicker than going through local memory.
  constexpr int kMostProbedCells = 8;
  if (FillsBounds(runs)) {
    const Rect bounds = BoundsOf(runs);
    if (bounds.width == bounds.height && (bounds.width == 3 || bounds.width == 5))
      return MakeSquarePass(plan, image, bounds, outside);
    if (int64_t{bounds.width} * bounds.height > kMostProbedCells) {
      if (std::optional<Pass> pass = MakeRectanglePass(plan, image, bounds, outside))
        return *std::move(pass);
    }
  }
  return MakeProbesPass(plan, image, runs, outside);
}

}  // namespace ocula::engine
