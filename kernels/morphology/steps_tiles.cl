// One step of an erosion or dilation, for GPUs: target(p) is the least key of source(p + probe)
// over the step's probes, exactly. engine/ops/morphology/steps.h says how steps make an element.
// The probes arrive as data, so a new element compiles nothing.
//
// One work-item makes a word of neighbouring elements on each of ROWS rows. Probes overlap so much
// that the cache serves them, and there is no local memory.
//
// Values: KEY, TILE_WORDS (a work-group's width), ROWS, STACK_HEIGHT (the tallest ProbeStack).

#define PER_WORD ((int)(sizeof(WORD) / sizeof(KEY)))
#define KEY_BITS (8 * (int)sizeof(KEY))
#define LINES (ROWS + STACK_HEIGHT - 1)

// The first element and row of this work-item's outputs.
int2 own_corner(Work work, const struct MorphologyTarget* target) {
  const int tiles_across = divide_up(target->width, TILE_WORDS * PER_WORD);
  const int lane = get_local_id(0);
  const int word = work.group % tiles_across * TILE_WORDS + lane % TILE_WORDS;
  const int band = work.group / tiles_across * (GROUP_SIZE / TILE_WORDS) + lane / TILE_WORDS;
  return (int2)(word * PER_WORD, band * ROWS);
}

// Offsets in words of ROWS rows, of which those past `count` repeat the last.
void list_rows(uint* rows, int count, int pitch) {
#pragma unroll
  for (int i = 0; i < ROWS; ++i) rows[i] = min(i, count - 1) * ((uint)pitch / PER_WORD);
}

// Loads a word from each row. `first` need not start a word.
void load_words(WORD* words, int count, global const KEY* first, const uint* rows) {
  const int skew = (size_t)first / sizeof(KEY) % PER_WORD;
  global const WORD* aligned = (global const WORD*)(first - skew);
#pragma unroll
  for (int i = 0; i < count; ++i) words[i] = aligned[rows[i]];
  if (skew == 0) return;
#pragma unroll
  for (int i = 0; i < count; ++i)
    words[i] = upsample((uint)(aligned + rows[i])[1], (uint)words[i]) >> skew * KEY_BITS;
}

// Loads the keys of a word that lies at least partly beside the image, element by element.
void load_edge_keys(WORD* keys, global const KEY* image, const uint* rows, int x,
                    const struct MorphologyTilesTask* task, WORD outside) {
  WORD missing = 0;
#pragma unroll
  for (int i = 0; i < LINES; ++i) keys[i] = 0;
#pragma unroll
  for (int element = 0; element < PER_WORD; ++element) {
    const int column = source_column(x + element, &task->source);
    if (column < 0) missing |= (WORD)(KEY)NO_KEY << element * KEY_BITS;
#pragma unroll
    for (int i = 0; i < LINES; ++i)
      keys[i] |= (WORD)(image + max(column, 0))[(size_t)rows[i] * PER_WORD] << element * KEY_BITS;
  }
#pragma unroll
  for (int i = 0; i < LINES; ++i)
    keys[i] = bitselect(key_of(keys[i], task->target.dilate), outside, missing);
}

// Offsets in words of the image's rows that stand for LINES from `top`. Returns a bit for each that
// none stands for.
uint find_rows(uint* rows, int top, const struct MorphologySource* source) {
  const uint pitch = (uint)source->pitch / PER_WORD;
  uint missing = 0;
#pragma unroll
  for (int i = 0; i < LINES; ++i) rows[i] = (top + i) * pitch;
  if (top >= 0 && top + LINES <= source->height) return missing;
#pragma unroll
  for (int i = 0; i < LINES; ++i) {
    const int row = source_coordinate(top + i, source->height, source->border);
    rows[i] = max(row, 0) * pitch;
    missing |= (row < 0) << i;
  }
  return missing;
}

void store_rows(Work work, const struct MorphologyTilesTask* task, int2 own, const Minima* minima) {
  const struct MorphologyTarget* target = &task->target;
  const int count = target->height - own.y;
  WORD words[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) words[i] = pack(minima[i]);
  if (target->store != kStoreKeys) {
#pragma unroll
    for (int i = 0; i < ROWS; ++i) words[i] = pixel_of(words[i], target->dilate);
  }
  if (target->store > kStoreResult) {
    WORD others[ROWS] = {0};
    if (task->at.other != 0) {
      uint rows[ROWS];
      list_rows(rows, count, target->other_pitch);
      global const KEY* other = locate(work, task->at.other);
      load_words(others, ROWS, other + (size_t)own.y * target->other_pitch + own.x, rows);
    }
#pragma unroll
    for (int i = 0; i < ROWS; ++i) words[i] = combine(target->store, words[i], others[i]);
  }
  global KEY* first = locate(work, task->at.target);
  global WORD* output = (global WORD*)(first + (size_t)own.y * target->pitch + own.x);
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    if (i < count) output[i * ((uint)target->pitch / PER_WORD)] = words[i];
  }
}

// A step that reads the image, and so its border. Probes that stand on top of each other share
// their rows in registers, which lets a small element take this one launch.
KERNEL morphology_image_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  const int2 own = own_corner(work, &task.target);
  if (own.x >= task.target.width || own.y >= task.target.height) return;
  global const KEY* image = locate(work, task.at.source);
  global const struct Probe* probes = locate(work, task.at.probes);
  global const struct ProbeStack* stacks = locate(work, task.at.stacks);
  const bool dilate = task.target.dilate;
  const WORD outside = outside_keys(task.source.border, locate(work, task.at.border_value), dilate);

  Minima minima[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) minima[i] = unpack(NO_KEY);

  for (int index = 0; index < task.count; ++index) {
    const struct ProbeStack stack = stacks[index];
    uint rows[LINES];
    const uint missing = find_rows(rows, own.y + task.source.top + probes[stack.first].y, &task.source);
    Minima lines[LINES];
#pragma unroll
    for (int i = 0; i < LINES; ++i) lines[i] = unpack(NO_KEY);
#pragma unroll 1
    for (int probe = stack.first; probe < stack.end; ++probe) {
      const int x = own.x + task.source.left + probes[probe].x;
      WORD keys[LINES];
      if (x >= 0 && x + PER_WORD <= task.source.width) {
        load_words(keys, LINES, image + x, rows);
#pragma unroll
        for (int i = 0; i < LINES; ++i) keys[i] = key_of(keys[i], dilate);
      } else {
        load_edge_keys(keys, image, rows, x, &task, outside);
      }
#pragma unroll
      for (int i = 0; i < LINES; ++i) lines[i] = least(lines[i], unpack(keys[i]));
    }
    if (missing != 0) {
#pragma unroll
      for (int i = 0; i < LINES; ++i) lines[i] = missing >> i & 1 ? unpack(outside) : lines[i];
    }
#pragma unroll
    for (int below = 0; below < STACK_HEIGHT; ++below) {
      if (below >= stack.height) break;
#pragma unroll
      for (int i = 0; i < ROWS; ++i) minima[i] = least(minima[i], lines[i + below]);
    }
  }
  store_rows(work, &task, own, minima);
}

// A step that reads a level, which has a key under every probe.
KERNEL morphology_level_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyTilesTask));
  const struct MorphologyTilesTask task = *(global const struct MorphologyTilesTask*)work.task;
  const int2 own = own_corner(work, &task.target);
  if (own.x >= task.target.width || own.y >= task.target.height) return;
  global const KEY* level = locate(work, task.at.source);
  global const struct Probe* probes = locate(work, task.at.probes);

  uint rows[ROWS];
  WORD keys[ROWS];
  Minima minima[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; ++i) keys[i] = NO_KEY;
  if (task.at.partial != 0) {
    global const KEY* partial = locate(work, task.at.partial);
    list_rows(rows, task.target.height - own.y, task.target.pitch);
    load_words(keys, ROWS, partial + (size_t)own.y * task.target.pitch + own.x, rows);
  }
#pragma unroll
  for (int i = 0; i < ROWS; ++i) minima[i] = unpack(keys[i]);

  list_rows(rows, task.target.height - own.y, task.source.pitch);
  for (int index = 0; index < task.count; ++index) {
    const struct Probe probe = probes[index];
    load_words(keys, ROWS, level + (size_t)(own.y + probe.y) * task.source.pitch + own.x + probe.x, rows);
#pragma unroll
    for (int i = 0; i < ROWS; ++i) minima[i] = least(minima[i], unpack(keys[i]));
  }
  store_rows(work, &task, own, minima);
}
