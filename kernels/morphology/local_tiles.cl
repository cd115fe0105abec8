// What the kernels share that keep a tile in local memory, with its surroundings. They widen its
// keys in place, into the minima of more and more neighbours.
//
// Values: LOCAL_WORDS, BATCH (the rows that a work-item loads at once), TURN (the words that it
// widens between barriers).

// A word on each of the image's rows that a tile needs. Offsets count words.
typedef struct {
  global const WORD* image;
  local const WORD* row_offsets;
  uint offset;
  uint skew;
  bool dilate;
} Column;

Minima keys_in_row(Column column, int row) {
  global const WORD* at = column.image + ((uint)column.row_offsets[row] + column.offset);
  const WORD keys = key_of(join(at[0], at[1], column.skew), column.dilate);
  return unpack(&keys, 0);
}

// For each of a column's first BATCH rows, the minima of the `window` rows from it on.
void load_windows(WORD* keys, Column column, int window) {
  const WORD no_key = NO_KEY;
  Minima minima[BATCH];
#pragma unroll
  for (int i = 0; i < BATCH; ++i) minima[i] = unpack(&no_key, 0);
  if (window < BATCH - 1) {
#pragma unroll 1
    for (int row = 0; row < window; ++row) {
#pragma unroll
      for (int i = 0; i < BATCH; ++i) minima[i] = least(minima[i], keys_in_row(column, row + i));
    }
  } else {
    // Each window is some of the first rows, all of the middle ones and some of the last, so
    // running minima load no row twice.
    Minima common = minima[0];
#pragma unroll 1
    for (int first = BATCH - 1; first < window; first += BATCH) {
#pragma unroll
      for (int i = 0; i < BATCH; i += 2) {
        common = least(common, least(keys_in_row(column, min(first + i, window - 1)),
                                     keys_in_row(column, min(first + i + 1, window - 1))));
      }
    }
    minima[BATCH - 1] = common;
#pragma unroll
    for (int i = BATCH - 2; i >= 0; --i) minima[i] = least(minima[i + 1], keys_in_row(column, i));
#pragma unroll
    for (int i = 1; i < BATCH; ++i) {
      common = least(common, keys_in_row(column, window + i - 1));
      minima[i] = least(minima[i], common);
    }
  }
#pragma unroll
  for (int i = 0; i < BATCH; ++i) keys[i] = pack(minima[i]);
}

// Puts right the windows from the row `top` on, if they took the image's nearest row for those that
// no pixel stands for. That row is in any window that meets the image at all.
void add_outside_rows(WORD* keys, int top, int window, int height, WORD outside) {
  if (top >= 0 && top + BATCH - 1 + window <= height) return;
#pragma unroll
  for (int i = 0; i < BATCH; ++i, ++top) {
    if (top < 0 || top + window > height)
      keys[i] = pack(least(unpack(keys + i, 0), unpack(&outside, 0)));
    if (top + window <= 0 || top >= height) keys[i] = outside;
  }
}

// `corner` is the tile's in the target. A work-item takes a word that is wholly in the image, or a
// single element of one that is not. The whole group calls it, and may then read the tile.
void load_tile(local WORD* tile, Work work, const struct MorphologyLocalTask* task, int2 corner) {
  const struct MorphologySource* source = &task->source;
  corner += (int2)(source->left, source->top);
  const int batches = divide_up(task->tile_rows, BATCH);
  local WORD* offsets = tile + task->tile_pitch * task->tile_rows;
  for (int y = get_local_id(0); y < batches * BATCH + task->window - 1; y += GROUP_SIZE) {
    int row = source_coordinate(corner.y + y, source->height, source->border);
    if (row < 0) row = replicate(corner.y + y, source->height);
    offsets[y] = row * ((uint)source->pitch / PER_WORD);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool dilate = task->target.dilate;
  const WORD outside = outside_keys(source->border, locate(work, task->at.border_value), dilate);
  const Rows image = rows_at(locate(work, task->at.source), source->pitch, (Block){0}, 1);
  const int first_word = clamp(divide_up(-corner.x, PER_WORD), 0, task->tile_pitch);
  const int words =
      clamp((source->width - corner.x) / PER_WORD, first_word, task->tile_pitch) - first_word;
  const uint across = words + (task->tile_pitch - words) * PER_WORD;
  for (uint item = get_local_id(0); item < across * batches; item += GROUP_SIZE) {
    const int y = item / across * BATCH;
    const int element = (int)(item % across) - words;
    const bool is_word = element < 0;
    const int x = is_word ? (first_word + words + element) * PER_WORD
                          : element + (element < first_word * PER_WORD ? 0 : words * PER_WORD);
    const int column = source_column(corner.x + x, source);
    WORD keys[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i) keys[i] = outside;
    if (column >= 0) {
      const uint start = image.skew + column;
      load_windows(keys,
                   (Column){image.first, offsets + y, start / PER_WORD, start % PER_WORD, dilate},
                   task->window);
      if (source->border <= kBorderConstant)
        add_outside_rows(keys, corner.y + y, task->window, source->height, outside);
    }
    local KEY* own = (local KEY*)(tile + y * task->tile_pitch) + x;
#pragma unroll
    for (int i = 0; i < BATCH; ++i, own += task->tile_pitch * PER_WORD) {
      if (y + i >= task->tile_rows) continue;
      if (is_word) {
        *(local WORD*)own = keys[i];
      } else {
        *own = (KEY)keys[i];
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

Minima keys_past(local const WORD* word, uint elements) {
  word += elements / PER_WORD;
  const WORD keys = join(word[0], word[1], elements % PER_WORD);
  return unpack(&keys, 0);
}

// Takes into each of the first `count` words those that lie up to three of `step` elements later,
// and at most `most`. A turn only reads from its own words on, so earlier turns may overwrite
// theirs.
void widen(local WORD* tile, int count, int step, int most) {
  for (int first = 0; first < count; first += TURN * GROUP_SIZE) {
    local WORD* own = tile + first + get_local_id(0);
    WORD keys[TURN];
#pragma unroll
    for (int i = 0; i < TURN; ++i) {
      local const WORD* word = own + i * GROUP_SIZE;
      keys[i] = pack(
          least(least(keys_past(word, 0), keys_past(word, min(step, most))),
                least(keys_past(word, min(2 * step, most)), keys_past(word, min(3 * step, most)))));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < TURN; ++i) own[i * GROUP_SIZE] = keys[i];
  }
}

// In the target.
int2 own_corner(Work work, const struct MorphologyLocalTask* task) {
  const uint tiles_across = divide_up(task->target.width, task->tile_width);
  return (int2)(work.group % tiles_across * task->tile_width,
                work.group / tiles_across * task->tile_height);
}

// Makes the minima of `span` cells into those of `wider`, which is at most four times as many.
ALWAYS_INLINE void widen_tile(local WORD* tile, const struct MorphologyLocalTask* task, int span,
                              int wider) {
  const int lost = (wider - 1) * task->stride / PER_WORD;
  widen(tile, wider > span ? task->tile_pitch * task->tile_rows - lost : 0, span * task->stride,
        (wider - span) * task->stride);
  barrier(CLK_LOCAL_MEM_FENCE);
}

ALWAYS_INLINE void store_tile(local const WORD* tile, Work work,
                              const struct MorphologyLocalTask* task, int2 corner) {
  const uint stored_across =
      divide_up(min(task->tile_width, task->target.width - corner.x), WORDS * PER_WORD);
  const int height = min(task->tile_height, task->target.height - corner.y);
  for (uint i = get_local_id(0); i < stored_across * divide_up(height, ROWS); i += GROUP_SIZE) {
    const int word = i % stored_across * WORDS;
    const int y = i / stored_across * ROWS;
    WORD keys[ROWS * WORDS];
#pragma unroll
    for (int j = 0; j < ROWS * WORDS; ++j)
      keys[j] = tile[min(y + j / WORDS, height - 1) * task->tile_pitch + word + j % WORDS];
    const Block block = {corner.x + word * PER_WORD, corner.y + y, height - y};
    store_block(work, task->at.target, task->at.other, &task->target, block, keys);
  }
}
