#include "engine/ops/morphology/tiles.h"

namespace ocula::engine::morphology {
namespace {

// Whether the runs fill their bounds, but have only the middle of the first and the last row.
bool IsRound(const std::vector<ElementRun>& runs, const Rect& bounds) {
  std::vector<ElementRun> round;
  for (int y = 0; y < bounds.height; ++y) {
    const int inset = y == 0 || y == bounds.height - 1 ? bounds.width / 2 : 0;
    round.push_back({bounds.y + y, bounds.x + inset, bounds.x + bounds.width - inset});
  }
  return runs == round;
}

ProgramSpec ProgramWith(const Tiles& tiles, std::initializer_list<std::string> files,
                        std::initializer_list<std::string> defines) {
  ProgramSpec program = MorphologyProgram(tiles.type, tiles.per_word, tiles.group_size);
  program.files.insert(program.files.end(),
                       {tiles.pairs_minima ? "morphology/minima_ptx.cl" : "morphology/minima.cl",
                        "morphology/tiles.cl"});
  program.files.insert(program.files.end(), files);
  program.defines.insert(program.defines.end(),
                         {Define("KEY", UnsignedTypeName(SizeOf(tiles.type))),
                          Define("CHUNK", UnsignedTypeName(tiles.word_bytes, tiles.words)),
                          Define("WORDS", tiles.words), Define("STACKS", tiles.stacks)});
  program.defines.insert(program.defines.end(), defines);
  return program;
}

}  // namespace

KernelSpec Tiles::Kernel(std::string name) const {
  return {ProgramWith(*this,
                      {"morphology/probe_tiles.cl", "morphology/local_tiles.cl",
                       "morphology/rectangle_tiles.cl", "morphology/runs_tiles.cl"},
                      {Define("ROWS", rows), Define("LOCAL_WORDS", local_words),
                       Define("BATCH", batch), Define("TURN", turn), Define("LINE", line)}),
          std::move(name)};
}

KernelSpec Tiles::SmallKernel(int side, bool is_round) const {
  return {ProgramWith(*this, {"morphology/small_tiles.cl"},
                      {Define("ROWS", small_rows), Define("SIDE", side),
                       Define("IS_ROUND", is_round ? 1 : 0)}),
          "morphology_small_tiles"};
}

Pass MakeTilesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                   const Outside& outside) {
  // Up to this many cells, probing each is quicker than going through local memory.
  constexpr int kMostProbedCells = 8;
  const Rect bounds = BoundsOf(runs);
  const bool is_full = FillsBounds(runs);
  const bool is_small = bounds.width == bounds.height && (bounds.width == 3 || bounds.width == 5);
  if (is_small && (is_full || IsRound(runs, bounds)))
    return MakeSmallPass(plan, image, bounds, !is_full, outside);
  int64_t cells = 0;
  for (const ElementRun& run : runs) cells += run.length();
  std::optional<Pass> pass;
  if (is_full && cells > kMostProbedCells) pass = MakeRectanglePass(plan, image, bounds, outside);
  if (!is_full && cells / 2 > kMostProbedCells) pass = MakeRunsPass(plan, image, runs, outside);
  return pass ? *std::move(pass) : MakeProbesPass(plan, image, runs, outside);
}

}  // namespace ocula::engine::morphology
