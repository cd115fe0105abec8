// What the kernels for GPUs share. Each makes target(p) the least key of source(p + probe) over
// some probes, exactly.
//
// In the target's interior, one work-item makes a block of WORDS words on a few rows, with no
// thought of borders. Probes overlap so much that the cache serves them. In the frame around the
// interior, one work-item makes one element.
//
// Values: WORDS, CHUNK (a vector of that many), STACKS (the stacks of blocks in a work-group),
// ROWS (of a block).

#define WORD_SHIFT (PER_WORD / 2)  // The logarithm of 1, 2 or 4.

typedef union {
  CHUNK whole;
  WORD words[WORDS];
} Chunk;

// A work-item's part of the interior, which has none if `rows` is not positive.
typedef struct {
  int x, y;
  int rows;  // To the bottom of the interior.
} Block;

// Stacks are numbered in row-major order, so an interior of any width fills the groups.
Block own_block(Work work, const struct MorphologyTilesTask* task) {
  const struct Interior interior = task->interior;
  const uint lane = get_local_id(0);
  const uint stack = (work.group - task->frame_groups) * STACKS + lane % STACKS;
  const uint across = (uint)(interior.width - 1) / (WORDS * PER_WORD) + 1;
  const int x = stack % across * WORDS * PER_WORD;
  const int y = (stack / across * (GROUP_SIZE / STACKS) + lane / STACKS) * ROWS;
  const Block block = {interior.left + x, interior.top + y, interior.height - y};
  return block;
}

// A block's rows in some image. Rows past the last repeat it.
typedef struct {
  global const WORD* first;
  int skew;  // The elements of each row's first word that come before the block.
  uint pitch;
  int last;
} Rows;

Rows rows_at(global const KEY* image, int pitch, Block block, int count) {
  const int skew = (uint)(size_t)image / sizeof(KEY) % PER_WORD;
  const Rows rows = {(global const WORD*)(image - skew + (long)block.y * pitch + block.x), skew,
                     (uint)pitch / PER_WORD, count - 1};
  return rows;
}

Rows move_rows(Rows rows, int x, int y) {
  rows.first += (long)y * (int)rows.pitch + ((rows.skew + x) >> WORD_SHIFT);
  rows.skew = (uint)(rows.skew + x) % PER_WORD;
  return rows;
}

// The rows under the probe (0, 0).
Rows source_rows(Work work, const struct MorphologyTilesTask* task, Block block, int count) {
  return move_rows(rows_at(locate(work, task->at.source), task->source.pitch, block, count),
                   task->source.left, task->source.top);
}

global const WORD* row_of(Rows rows, int row) {
  return rows.first + min(row, rows.last) * rows.pitch;
}

// The word that starts `skew` elements into `low`.
WORD join(WORD low, WORD high, int skew) {
  return PER_WORD == 1 ? low : (WORD)(upsample((uint)high, (uint)low) >> skew * KEY_BITS);
}

WORD word_of(Rows rows, int row, int word) {
  return join(row_of(rows, row)[word], row_of(rows, row)[word + 1], rows.skew);
}

// `keys` has WORDS for each of ROWS rows.
ALWAYS_INLINE void store_block(Work work, Address target_at, Address other_at,
                               const struct MorphologyTarget* target, Block block, WORD* keys) {
  if (target->store != kStoreKeys) {
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i) keys[i] = pixel_of(keys[i], target->dilate);
  }
  if (target->store > kStoreResult) {
    WORD others[ROWS * WORDS] = {0};
    if (other_at != 0) {
      const Rows other = rows_at(locate(work, other_at), target->other_pitch, block, block.rows);
#pragma unroll
      for (int i = 0; i < ROWS * WORDS; ++i) others[i] = word_of(other, i / WORDS, i % WORDS);
    }
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i) keys[i] = combine(target->store, keys[i], others[i]);
  }
  global KEY* output = locate(work, target_at);
  global CHUNK* first = (global CHUNK*)(output + (long)block.y * target->pitch + block.x);
  const uint pitch = (uint)target->pitch / (WORDS * PER_WORD);
#pragma unroll
  for (int row = 0; row < ROWS; ++row) {
    Chunk chunk;
#pragma unroll
    for (int word = 0; word < WORDS; ++word) chunk.words[word] = keys[row * WORDS + word];
    if (row < block.rows) first[row * pitch] = chunk.whole;
  }
}

// A work-item's element of the frame, which is below the target if it has none. The whole rows
// above and below the interior come first, and then what lies beside it.
int2 own_frame_element(Work work, const struct MorphologyTilesTask* task) {
  const struct Interior interior = task->interior;
  const int width = task->target.width;
  const long item = (long)work.group * GROUP_SIZE + get_local_id(0);
  const long beside = item - (long)width * (task->target.height - interior.height);
  if (beside < 0) {
    const int y = item / width;
    return (int2)(item - (long)y * width, y < interior.top ? y : y + interior.height);
  }
  const int across = width - interior.width;
  if (beside >= (long)across * interior.height) return (int2)(0, task->target.height);
  const int x = (uint)beside % across;
  return (int2)(x < interior.left ? x : x + interior.width, interior.top + (uint)beside / across);
}

// The key at coordinates from source_column() and source_coordinate().
KEY key_at(global const KEY* image, int pitch, int column, int row, bool dilate, KEY outside) {
  const KEY pixel = image[(long)max(row, 0) * pitch + max(column, 0)];
  return (column | row) < 0 ? outside : (KEY)key_of(pixel, dilate);
}

void store_element(Work work, const struct MorphologyTilesTask* task, int2 at, KEY key) {
  const struct MorphologyTarget* target = &task->target;
  global const KEY* others = locate(work, task->at.other);
  global KEY* outputs = locate(work, task->at.target);
  const KEY other = task->at.other != 0 ? others[(long)at.y * target->other_pitch + at.x] : 0;
  outputs[(long)at.y * target->pitch + at.x] =
      target->store == kStoreKeys ? key
                                  : combine(target->store, pixel_of(key, target->dilate), other);
}
