// A whole erosion or dilation, for CPUs: every step of engine/ops/morphology/steps.h, exactly. The
// steps arrive as data, so a new element compiles nothing.
//
// One work-item is a worker, which takes a share of the tiles. It keeps a tile's levels and result
// in three planes of its own, which stay in the cache. A WORD is one element here, and the loops
// along a row are plain enough for the compiler to vectorise.
//
// Values: BLOCK (the elements that such a loop takes at once).

WORD lesser(WORD a, WORD b) { return a < b ? a : b; }

void fill(global WORD* keys, int count, WORD key) {
  for (int x = 0; x < count; ++x) keys[x] = key;
}

void load_keys(global WORD* restrict keys, global const WORD* restrict pixels, int count,
               bool dilate) {
  for (int x = 0; x < count; ++x) keys[x] = key_of(pixels[x], dilate);
}

// Loads the keys of `size` elements from `corner` on, with the border.
void load_tile(Work work, const struct MorphologyStripsTask* task, global WORD* plane, int2 corner,
               int2 size) {
  const struct MorphologySource* source = &task->source;
  const bool dilate = task->target.dilate;
  const WORD outside = outside_keys(source->border, locate(work, task->at.border_value), dilate);
  // The elements from inside.x to inside.y - 1 are the image's own.
  const int2 inside =
      (int2)(clamp(-corner.x, 0, size.x), clamp(source->width - corner.x, 0, size.x));
  const bool repeats_pixels = source->border > kBorderConstant;
  global int* columns = locate(work, task->at.columns);
  columns += (size_t)work.group * task->plane_pitch;
  if (repeats_pixels) {
    for (int x = 0; x < size.x; ++x) columns[x] = source_column(corner.x + x, source);
  }

  global const WORD* image = locate(work, task->at.source);
  for (int y = 0; y < size.y; ++y) {
    global WORD* keys = plane + (size_t)y * task->plane_pitch;
    const int row = source_coordinate(corner.y + y, source->height, source->border);
    if (row < 0) {
      fill(keys, size.x, outside);
      continue;
    }
    global const WORD* pixels = image + (size_t)row * source->pitch;
    load_keys(keys + inside.x, pixels + corner.x + inside.x, inside.y - inside.x, dilate);
    if (repeats_pixels) {
      for (int x = 0; x < inside.x; ++x) keys[x] = key_of(pixels[columns[x]], dilate);
      for (int x = inside.y; x < size.x; ++x) keys[x] = key_of(pixels[columns[x]], dilate);
    } else {
      fill(keys, inside.x, outside);
      fill(keys + inside.y, size.x - inside.y, outside);
    }
  }
}

// Sets a row to the least of four others and, if it `accumulates`, of itself.
void probe_four(global WORD* restrict minima, global const WORD* const* rows, int count,
                bool accumulates) {
  global const WORD *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
  if (accumulates) {
    for (int x = 0; x < count; ++x)
      minima[x] = lesser(minima[x], lesser(lesser(a[x], b[x]), lesser(c[x], d[x])));
  } else {
    for (int x = 0; x < count; ++x) minima[x] = lesser(lesser(a[x], b[x]), lesser(c[x], d[x]));
  }
}

void run_step(const struct MorphologyStep* step, global const struct Probe* probes,
              global WORD* target, global const WORD* level, size_t pitch, int joined_rows,
              int2 size, bool accumulates) {
  for (int y = 0; y < size.y; y += joined_rows) {
    // Whole blocks spare the loops their scalar tails. What runs over into the next row is right
    // there too.
    const int count = divide_up((min(joined_rows, size.y - y) - 1) * pitch + size.x, BLOCK) * BLOCK;
    for (int first = step->first; first < step->end; first += 4) {
      global const WORD* rows[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const struct Probe probe = probes[min(first + i, step->end - 1)];
        rows[i] = level + (y + probe.y) * pitch + probe.x;
      }
      probe_four(target + y * pitch, rows, count, accumulates || first > step->first);
    }
  }
}

void store_row(global WORD* restrict output, global const WORD* restrict keys,
               global const WORD* restrict other, int count, bool dilate, int store) {
  for (int x = 0; x < count; ++x) output[x] = combine(store, pixel_of(keys[x], dilate), other[x]);
}

void store_tile(Work work, const struct MorphologyStripsTask* task, global const WORD* plane,
                int2 corner, int2 size) {
  const struct MorphologyTarget* target = &task->target;
  global WORD* outputs = locate(work, task->at.target);
  global const WORD* others = locate(work, task->at.other);
  for (int y = 0; y < size.y; ++y) {
    const size_t row = corner.y + y;
    global const WORD* keys = plane + (size_t)y * task->plane_pitch;
    global const WORD* other =
        task->at.other != 0 ? others + row * target->other_pitch + corner.x : keys;
    global WORD* output = outputs + row * target->pitch + corner.x;
    // Unrolling makes each kind of store a loop of its own.
#pragma unroll
    for (int store = kStoreResult; store <= kStoreOtherAndComplement; ++store) {
      if (store == target->store) store_row(output, keys, other, size.x, target->dilate, store);
    }
  }
}

KERNEL morphology_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyStripsTask));
  const struct MorphologyStripsTask task = *(global const struct MorphologyStripsTask*)work.task;
  global const struct MorphologyStep* steps = locate(work, task.at.steps);
  global const struct Probe* probes = locate(work, task.at.probes);
  const int2 whole = (int2)(task.target.width, task.target.height);
  const int2 tile_size = (int2)(task.tile_width, task.tile_height);
  const size_t plane_size = task.plane_size;
  global WORD* result = (global WORD*)locate(work, task.at.planes) + 3 * plane_size * work.group;

  const int tiles_across = divide_up(whole.x, tile_size.x);
  const long tiles = tiles_across * divide_up(whole.y, tile_size.y);
  const int end = tiles * (work.group + 1) / task.workers;
  for (int tile = tiles * work.group / task.workers; tile < end; ++tile) {
    const int2 corner = (int2)(tile % tiles_across, tile / tiles_across) * tile_size;
    const int2 size = min(tile_size, whole - corner);
    global WORD* level = result + plane_size;
    global WORD* spare = level + plane_size;
    bool has_result = false;
    for (int index = 0; index < task.step_count; ++index) {
      const struct MorphologyStep step = steps[index];
      const int2 made = size + (int2)(step.extra_width, step.extra_height);
      if (step.kind == kStepLoads) {
        const struct Probe start = probes[step.first];
        load_tile(work, &task, level,
                  corner + (int2)(task.source.left + start.x, task.source.top + start.y), made);
        continue;
      }
      const bool collects = step.kind == kStepCollects;
      global WORD* target = collects ? result : spare;
      run_step(&step, probes, target, level, task.plane_pitch, task.joined_rows, made,
               collects && has_result);
      has_result |= collects;
      if (!collects) {
        spare = level;
        level = target;
      }
    }
    store_tile(work, &task, result, corner, size);
  }
}
