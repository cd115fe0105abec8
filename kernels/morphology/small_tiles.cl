// A whole erosion or dilation by a small square or disk, for GPUs. It loads each pixel once, and
// takes minima along rows and then down columns in registers, at nearly the speed of a copy. A disk
// this small is the square with only the middle cell of its first and last rows.

#define MAX_SIDE 5
#define MAX_CHANNELS 4

INLINE void small_frame(Work work, const struct MorphologyTilesTask* task, int side,
                        bool is_round) {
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
    const bool has_ends = !is_round || x == side / 2;
#pragma unroll
    for (int i = 0; i < side; ++i) {
      const KEY cell = key_at(image, source->pitch, column, rows[i], task->target.dilate, outside);
      if (has_ends || (i > 0 && i < side - 1)) key = min(key, cell);
    }
  }
  store_element(work, task, at, key);
}

// `side`, `channels` and `is_round` must be constants, so that the arrays become registers.
INLINE void small_block(WORD* keys, Rows rows, int side, int channels, bool dilate, bool is_round) {
  Minima across[SMALL_ROWS + MAX_SIDE - 1][WORDS], ends[SMALL_ROWS + MAX_SIDE - 1][WORDS];
#pragma unroll
  for (int row = 0; row < SMALL_ROWS + side - 1; ++row) {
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
      ends[row][word] = is_round ? unpack(line, word * PER_WORD + side / 2 * channels) : minima;
    }
  }
#pragma unroll
  for (int i = 0; i < SMALL_ROWS * WORDS; ++i) {
    Minima minima = least(ends[i / WORDS][i % WORDS], ends[i / WORDS + side - 1][i % WORDS]);
#pragma unroll
    for (int y = 1; y < side - 1; ++y) minima = least(minima, across[i / WORDS + y][i % WORDS]);
    keys[i] = pack(minima);
  }
}

INLINE void small(global uchar* workspace, global uchar* resident, uint4 launch, int side,
                  bool is_round) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  if (work.group < task.frame_groups) {
    small_frame(work, &task, side, is_round);
    return;
  }
  const Block block = own_block(work, &task, SMALL_ROWS);
  if (block.rows <= 0) return;
  const Rows rows = source_rows(work, &task, block, block.rows + side - 1);
  WORD keys[SMALL_ROWS * WORDS];
  switch (task.source.channels) {
    case 1:
      small_block(keys, rows, side, 1, task.target.dilate, is_round);
      break;
    case 2:
      small_block(keys, rows, side, 2, task.target.dilate, is_round);
      break;
    case 3:
      small_block(keys, rows, side, 3, task.target.dilate, is_round);
      break;
    default:
      small_block(keys, rows, side, 4, task.target.dilate, is_round);
  }
  store_block(work, task.at.target, task.at.other, &task.target, block, keys, SMALL_ROWS);
}

KERNEL morphology_square3_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  small(workspace, resident, launch, 3, false);
}

KERNEL morphology_square5_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  small(workspace, resident, launch, 5, false);
}

KERNEL morphology_disk3_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  small(workspace, resident, launch, 3, true);
}

KERNEL morphology_disk5_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  small(workspace, resident, launch, 5, true);
}
