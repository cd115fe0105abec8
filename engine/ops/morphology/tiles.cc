#include "engine/ops/morphology/tiles.h"

namespace ocula::engine {

KernelSpec Tiles::Kernel(std::string name) const {
  ProgramSpec program = MorphologyProgram(type, per_word, group_size);
  program.files.insert(program.files.end(), {"morphology/minima.cl", "morphology/tiles.cl", "morphology/probe_tiles.cl", "morphology/square_tiles.cl", "morphology/rectangle_tiles.cl"});
  program.defines.insert(program.defines.end(),
                         {Define("KEY", UnsignedTypeName(SizeOf(type))),
                          Define("CHUNK", UnsignedTypeName(word_bytes, words)),
                          Define("WORDS", words), Define("TILE_ITEMS", items_across),
                          Define("ROWS", rows), Define("SQUARE_ROWS", square_rows),
                          Define("LOCAL_WORDS", local_words), Define("BATCH", batch), Define("TURN", turn)});
  return {std::move(program), std::move(name)};
}

}  // namespace ocula::engine
