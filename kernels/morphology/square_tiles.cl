// A whole erosion or dilation by a small square, for GPUs. It loads each pixel once, and takes
// minima along rows and then down columns in registers, at nearly the speed of a copy.

#define MAX_SIDE 5
#define MAX_CHANNELS 4

INLINE void square_frame(Work work, const struct MorphologyTilesTask* task, int side) {
  const int2 at = own_frame_element(work, task);
  if (at.y >= task->target.height) return;
  const struct MorphologySource* source = &task->source;
  const KEY outside =
      outside_keys(source->border, locate(work, task->at.border_value), task->target.dilate);
  int rows[MAX_SIDE];
#pragma unroll
  for (int i = 0; i < side; ++i)
    rows[i] = source_coordinate(at.y + source->top + i, source->height, source->border);
  global const KEY* image = locate(work, task->at.source);
  KEY key = (KEY)NO_KEY;
#pragma unroll 1
  for (int x = 0; x < side; ++x) {
    const int column = source_column(at.x + source->left + x * source->channels, source);
#pragma unroll
    for (int i = 0; i < side; ++i)
      key = min(key, key_at(image, source->pitch, column, rows[i], task->target.dilate, outside));
  }
  store_element(work, task, at, key);
}

// `side` and `channels` must be constants, so that the arrays become registers.
INLINE void square_block(WORD* keys, Rows rows, int side, int channels, bool dilate) {
  Minima across[SQUARE_ROWS + MAX_SIDE - 1][WORDS];
#pragma unroll
  for (int row = 0; row < SQUARE_ROWS + side - 1; ++row) {
    WORD line[WORDS + (MAX_SIDE - 1) * MAX_CHANNELS / PER_WORD];
#pragma unroll
    for (int word = 0; word < WORDS + ((side - 1) * channels + PER_WORD - 1) / PER_WORD; ++word)
      line[word] = key_of(word_of(rows, row, word), dilate);
#pragma unroll
    for (int word = 0; word < WORDS; ++word) {
      Minima minima = unpack(line, word * PER_WORD);
#pragma unroll
      for (int x = 1; x < side; ++x)
        minima = least(minima, unpack(line, word * PER_WORD + x * channels));
      across[row][word] = minima;
    }
  }
#pragma unroll
  for (int i = 0; i < SQUARE_ROWS * WORDS; ++i) {
    Minima minima = across[i / WORDS][i % WORDS];
#pragma unroll
    for (int y = 1; y < side; ++y) minima = least(minima, across[i / WORDS + y][i % WORDS]);
    keys[i] = pack(minima);
  }
}

INLINE void square(global uchar* workspace, global uchar* resident, uint4 launch, int side) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  if (work.group < task.frame_groups) {
    square_frame(work, &task, side);
    return;
  }
  const Block block = own_block(work, &task, SQUARE_ROWS);
  if (block.rows <= 0) return;
  const Rows rows = source_rows(work, &task, block, block.rows + side - 1);
  WORD keys[SQUARE_ROWS * WORDS];
  switch (task.source.channels) {
    case 1:
      square_block(keys, rows, side, 1, task.target.dilate);
      break;
    case 2:
      square_block(keys, rows, side, 2, task.target.dilate);
      break;
    case 3:
      square_block(keys, rows, side, 3, task.target.dilate);
      break;
    default:
      square_block(keys, rows, side, 4, task.target.dilate);
  }
  store_block(work, task.at.target, task.at.other, &task.target, block, keys, SQUARE_ROWS);
}

KERNEL morphology_square3_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  square(workspace, resident, launch, 3);
}

KERNEL morphology_square5_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  square(workspace, resident, launch, 5);
}
