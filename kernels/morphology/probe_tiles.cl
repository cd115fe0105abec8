// A step of engine/ops/morphology/steps.h, for GPUs. Its probes arrive as data, so a new element
// compiles nothing.

void probe_frame(Work work, const struct MorphologyTilesTask* task) {
  const int2 at = own_frame_element(work, task);
  if (at.y >= task->target.height) return;
  const struct MorphologySource* source = &task->source;
  global const struct Probe* probes = locate(work, task->at.probes);
  const KEY outside =
      outside_keys(source->border, locate(work, task->at.border_value), task->target.dilate);
  global const KEY* image = locate(work, task->at.source);
  global const KEY* partial = locate(work, task->at.partial);
  KEY key = task->at.partial != 0 ? partial[(long)at.y * task->target.pitch + at.x] : (KEY)NO_KEY;
  for (int index = 0; index < task->probe_count; ++index) {
    const int column = source_column(at.x + source->left + probes[index].x, source);
    const int row =
        source_coordinate(at.y + source->top + probes[index].y, source->height, source->border);
    key = min(key, key_at(image, source->pitch, column, row, task->target.dilate, outside));
  }
  store_element(work, task, at, key);
}

Minima keys_under(Rows rows, int index, bool reads_pixels, bool dilate) {
  const WORD word = word_of(rows, index / WORDS, index % WORDS);
  const WORD keys = reads_pixels ? key_of(word, dilate) : word;
  return unpack(&keys, 0);
}

// Takes two probes at a time, since a GPU may find the least of three numbers in one instruction.
ALWAYS_INLINE void probe_interior(Work work, const struct MorphologyTilesTask* task,
                                  bool reads_pixels) {
  const Block block = own_block(work, task);
  if (block.rows <= 0) return;
  WORD keys[ROWS * WORDS];
#pragma unroll
  for (int i = 0; i < ROWS * WORDS; ++i) keys[i] = NO_KEY;
  if (task->at.partial != 0) {
    const Rows partial =
        rows_at(locate(work, task->at.partial), task->target.pitch, block, block.rows);
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i) keys[i] = row_of(partial, i / WORDS)[i % WORDS];
  }
  Minima minima[ROWS * WORDS];
#pragma unroll
  for (int i = 0; i < ROWS * WORDS; ++i) minima[i] = unpack(keys + i, 0);

  const Rows rows = source_rows(work, task, block, block.rows);
  const bool dilate = task->target.dilate;
  global const struct Probe* probes = locate(work, task->at.probes);
#pragma unroll 1
  for (int index = 0; index < task->probe_count; index += 2) {
    const Rows first = move_rows(rows, probes[index].x, probes[index].y);
    const Rows second = move_rows(rows, probes[index + 1].x, probes[index + 1].y);
#pragma unroll
    for (int i = 0; i < ROWS * WORDS; ++i) {
      minima[i] = least(minima[i], least(keys_under(first, i, reads_pixels, dilate),
                                         keys_under(second, i, reads_pixels, dilate)));
    }
  }
#pragma unroll
  for (int i = 0; i < ROWS * WORDS; ++i) keys[i] = pack(minima[i]);
  store_block(work, task->at.target, task->at.other, &task->target, block, keys);
}

KERNEL morphology_image_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  if (work.group < task.frame_groups) {
    probe_frame(work, &task);
  } else {
    probe_interior(work, &task, true);
  }
}

// A level has a key under every probe, so there is no frame.
KERNEL morphology_level_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  probe_interior(work, &task, false);
}
