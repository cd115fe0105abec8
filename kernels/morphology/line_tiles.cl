// A whole erosion or dilation by a long row or column of cells, for GPUs, exactly. Two of these make
// a rectangle.
//
// A work-group loads a tile with its surroundings into local memory, and there widens its keys in
// place into minima of 4, 16, 64, ... neighbours. A row and a column differ only in how far apart
// neighbours lie in the tile.
//
// Values: LINE_WORDS (local memory), TURN (the words that a work-item widens between barriers).

// Loads the keys of a block whose corner is `at` in the image.
void load_line_block(Work work, const struct MorphologyLineTask* task, local WORD* block, int2 at, int count) {
  const struct MorphologySource* source = &task->source;
  const bool dilate = task->target.dilate;
  global const KEY* image = locate(work, task->at.source);
  const WORD outside = outside_keys(source->border, locate(work, task->at.border_value), dilate);
  int rows[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) rows[i] = source_coordinate(at.y + i, source->height, source->border);

  if (at.x >= 0 && at.x + WORDS * PER_WORD <= source->width) {
    const Block corner = {0, 0, 1};
    const Rows top = rows_at(image, source->pitch, corner, 1);
    WORD keys[ROWS * WORDS];
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i)
      keys[i] = key_of(word_of(move_rows(top, at.x, max(rows[i / WORDS], 0)), 0, i % WORDS), dilate);
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i) {
      if (i / WORDS < count) block[i / WORDS * task->tile_pitch + i % WORDS] = rows[i / WORDS] < 0 ? outside : keys[i];
    }
    return;
  }
#pragma unroll 1
  for (int x = 0; x < WORDS * PER_WORD; ++x) {
    const int column = source_column(at.x + x, source);
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      const KEY key = key_at(image, source->pitch, column, rows[i], dilate, outside);
      if (i < count) ((local KEY*)(block + i * task->tile_pitch))[x] = key;
    }
  }
}

Minima keys_past(local const WORD* word, uint elements) {
  word += elements / PER_WORD;
  const WORD keys = join(word[0], word[1], elements % PER_WORD);
  return unpack(&keys, 0);
}

// Takes into each of the first `count` words those that lie up to three of `step` elements later,
// and at most `most`. A turn only reads from its own words on, so earlier turns may overwrite theirs.
void widen_line(local WORD* tile, int count, int step, int most) {
  for (int first = 0; first < count; first += TURN * GROUP_SIZE) {
    local WORD* own = tile + first + get_local_id(0);
    WORD keys[TURN];
#pragma unroll
    for (int i = 0; i < TURN; ++i) {
      local const WORD* word = own + i * GROUP_SIZE;
      keys[i] = pack(least(least(keys_past(word, 0), keys_past(word, min(step, most))),
                           least(keys_past(word, min(2 * step, most)), keys_past(word, min(3 * step, most)))));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < TURN; ++i) own[i * GROUP_SIZE] = keys[i];
  }
}

KERNEL morphology_line_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local WORD tile[LINE_WORDS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyLineTask));
  const struct MorphologyLineTask task = *(global const struct MorphologyLineTask*)work.task;
  const uint tiles_across = divide_up(task.target.width, task.tile_width);
  const int2 corner = (int2)(work.group % tiles_across * task.tile_width, work.group / tiles_across * task.tile_height);

  const uint loaded_across = task.tile_pitch / WORDS;
  for (uint i = get_local_id(0); i < loaded_across * divide_up(task.tile_rows, ROWS); i += GROUP_SIZE) {
    const int word = i % loaded_across * WORDS;
    const int y = i / loaded_across * ROWS;
    load_line_block(work, &task, tile + y * task.tile_pitch + word,
                    (int2)(corner.x + task.source.left + word * PER_WORD, corner.y + task.source.top + y), task.tile_rows - y);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int span = 1; span < task.length; span *= 4) {
    const int lost = (min(4 * span, task.length) - 1) * task.stride / PER_WORD;
    widen_line(tile, task.tile_pitch * task.tile_rows - lost, span * task.stride, (task.length - span) * task.stride);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const uint stored_across = divide_up(min(task.tile_width, task.target.width - corner.x), WORDS * PER_WORD);
  const int height = min(task.tile_height, task.target.height - corner.y);
  for (uint i = get_local_id(0); i < stored_across * divide_up(height, ROWS); i += GROUP_SIZE) {
    const int word = i % stored_across * WORDS;
    const int y = i / stored_across * ROWS;
    WORD keys[ROWS * WORDS];
#pragma unroll
    for (int j = 0; j < ROWS * WORDS; ++j)
      keys[j] = tile[min(y + j / WORDS, height - 1) * task.tile_pitch + word + j % WORDS];
    const Block block = {corner.x + word * PER_WORD, corner.y + y, height - y};
    store_block(work, task.at.target, task.at.other, &task.target, block, keys, ROWS);
  }
}
