// Each label's area, box and sums of coordinates, and the second image's values under it.
//
// A group takes a tile. It adds its runs up in a small table first, where a label has one slot to
// try, so that a large component does not make every work-item wait on the same global atomics.
// Within a tile, sums of coordinates from its corner fit 32 bits.

#define SLOTS 256
#define NO_LABEL (-1)

typedef struct {
  int label, area, left, top, right, bottom;
  uint sums[kSumValue];
} Part;

ALWAYS_INLINE Part part_of_run(int label, uint first, uint length, uint y) {
  const uint last = first + length - 1, x = (first + last) * length / 2;
  const uint xx = first * last * length + (length - 1) * length * (2 * length - 1) / 6;
  const Part part = {label, length, first, y, last, y, {x, y * length, xx, y * y * length, x * y}};
  return part;
}

ALWAYS_INLINE void add_wide(global uint* halves, ulong value) {
  const uint low = value, high = (value >> 32) + (atomic_add(halves, low) + low < low);
  if (high != 0) atomic_add(halves + 1, high);
}

ALWAYS_INLINE void add_to_tally(Work work, Part part, int2 corner) {
  if (part.label >= TASK(work).capacity) return;
  global struct Tally* tally =
      (global struct Tally*)locate(work, TASK(work).at.tallies) + part.label;
  const ulong area = part.area, x = corner.x, y = corner.y, across = part.sums[kSumX],
              down = part.sums[kSumY];
  atomic_add(&tally->area, part.area);
  atomic_min(&tally->left, corner.x + part.left), atomic_max(&tally->right, corner.x + part.right);
  atomic_min(&tally->top, corner.y + part.top), atomic_max(&tally->bottom, corner.y + part.bottom);
  add_wide(tally->sums[kSumX], across + x * area);
  add_wide(tally->sums[kSumY], down + y * area);
  if (!TASK(work).has_moments) return;
  add_wide(tally->sums[kSumXX], part.sums[kSumXX] + 2 * x * across + x * x * area);
  add_wide(tally->sums[kSumYY], part.sums[kSumYY] + 2 * y * down + y * y * area);
  add_wide(tally->sums[kSumXY], part.sums[kSumXY] + x * down + y * across + x * y * area);
}

ALWAYS_INLINE void add_part(Work work, local Part* table, Part part, int2 corner) {
  local Part* slot = table + part.label % SLOTS;
  if (GROUP_SIZE == 1 && slot->label == NO_LABEL) slot->label = part.label;
  const int holder =
      GROUP_SIZE == 1 ? slot->label : atomic_cmpxchg(&slot->label, NO_LABEL, part.label);
  if (holder != NO_LABEL && holder != part.label) return add_to_tally(work, part, corner);
  if (GROUP_SIZE == 1) {
    slot->area += part.area;
    slot->left = min(slot->left, part.left), slot->right = max(slot->right, part.right);
    slot->top = min(slot->top, part.top), slot->bottom = max(slot->bottom, part.bottom);
    for (int i = 0; i < kSumValue; ++i) slot->sums[i] += part.sums[i];
    return;
  }
  atomic_add(&slot->area, part.area);
  atomic_min(&slot->left, part.left), atomic_max(&slot->right, part.right);
  atomic_min(&slot->top, part.top), atomic_max(&slot->bottom, part.bottom);
#pragma unroll
  for (int i = 0; i < kSumValue; ++i) {
    if (i <= kSumY || TASK(work).has_moments) atomic_add(slot->sums + i, part.sums[i]);
  }
}

KERNEL components_clear(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const int labels = 1 + *(global const int*)locate(work, TASK(work).at.total);
  const struct Tally empty = {0, INT_MAX, INT_MAX, 0, 0, INT_MAX, INT_MIN};
  for (int i = item_in_task(work); i < min(labels, TASK(work).capacity);
       i += TASK(work).workers * GROUP_SIZE)
    ((global struct Tally*)locate(work, TASK(work).at.tallies))[i] = empty;
  if (item_in_task(work) == 0) *(global int*)locate(work, TASK(work).at.label_count) = labels;
}

KERNEL components_tally(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Part table[SLOTS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct ComponentsTask task = TASK(work);
  const Share tile = share_of(task.words, (struct Grid){kTileWords, kTileBands}, work.group);
  const int2 corner = (int2)(tile.left * kWordPixels, tile.top * task.band_rows);
  const Part empty = {NO_LABEL, 0, INT_MAX, INT_MAX};
  for (int i = own_index(); i < SLOTS; i += GROUP_SIZE) table[i] = empty;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = own_index(); i < kTileWords * kTileBands; i += GROUP_SIZE) {
    const int column = tile.left + i % kTileWords, band = tile.top + i / kTileWords,
              index = band * task.words.columns + column;
    if (column >= tile.right || band >= tile.bottom) continue;
    const ulong2 word = ((global const ulong2*)locate(work, task.at.words))[index];
    const int left = i % kTileWords * kWordPixels, top = band * task.band_rows,
              rows = min(task.band_rows, task.height - top);
    for (ulong nodes = word.x | word.y; nodes != 0;) {
      const ulong before = nodes;
      const int label = label_of(work, index * kWordNodes + take_run(&nodes).x / 2);
      for (int row = 0; row < rows; ++row) {
        for (ulong pixels = (row == 0 ? word.x : word.y) & (before ^ nodes); pixels != 0;) {
          const int2 run = take_run(&pixels);
          add_part(work, table, part_of_run(label, left + run.x, run.y, top + row - corner.y),
                   corner);
        }
      }
    }
    for (int row = 0; task.has_background && row < rows; ++row) {
      for (ulong zeros = ~(row == 0 ? word.x : word.y) & columns_in(task.width, column);
           zeros != 0;) {
        const int2 run = take_run(&zeros);
        add_part(work, table, part_of_run(0, left + run.x, run.y, top + row - corner.y), corner);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own_index(); i < SLOTS; i += GROUP_SIZE) {
    if (table[i].label != NO_LABEL) add_to_tally(work, table[i], corner);
  }
}

// In the order of the values, with NaN below all. It is its own inverse.
int ordered(int bits) { return bits < 0 ? bits ^ INT_MAX : bits; }

// Values are summed as whole numbers: their heights above the label's least, times 2 to this power.
int unit_power(global const struct Tally* tally) {
  const float half_range =
      as_float(ordered(tally->greatest)) / 2 - as_float(ordered(tally->least)) / 2;
  return half_range > 0 && isfinite(half_range) ? min(29 - ilogb(half_range), 125) : 0;
}

ALWAYS_INLINE void measure_run(Work work, Row image, int label, int first, int length) {
  if (label >= TASK(work).capacity) return;
  global struct Tally* tally = (global struct Tally*)locate(work, TASK(work).at.tallies) + label;
  if (TASK(work).sums_values) {
    const float half_least = as_float(ordered(tally->least)) / 2,
                unit = ldexp(2.0f, unit_power(tally));
    ulong sum = 0;
    for (int x = first; x < first + length; ++x)
      sum += convert_uint_sat((load_element(image, x) / 2 - half_least) * unit + 0.5f);
    return add_wide(tally->sums[kSumValue], sum);
  }
  int least = INT_MAX, greatest = INT_MIN;
  for (int x = first; x < first + length; ++x) {
    const float value = load_element(image, x);
    const int key = value == value ? ordered(as_int(value)) : INT_MIN;
    least = min(least, key), greatest = max(greatest, key);
  }
  if (least < SHARED_READ(&tally->least)) atomic_min(&tally->least, least);
  if (greatest > SHARED_READ(&tally->greatest)) atomic_max(&tally->greatest, greatest);
}

// It runs twice: for the extremes, and then for the sums. Its grid has a row for each of the
// image's.
KERNEL components_measure(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ComponentsTask));
  const struct ComponentsTask task = TASK(work);
  const Share share = own_share(work, (struct Grid){task.words.columns, task.height});
  for (int y = share.top; y < share.bottom; ++y) {
    for (int column = share.left; column < share.right; ++column) {
      const int index = y / task.band_rows * task.words.columns + column;
      const ulong2 word = ((global const ulong2*)locate(work, task.at.words))[index];
      const ulong pixels = y % task.band_rows == 0 ? word.x : word.y;
      for (int is_set = !task.has_background; is_set < 2; ++is_set) {
        for (ulong rest = is_set ? pixels : ~pixels & columns_in(task.width, column); rest != 0;) {
          const int2 run = take_run(&rest);
          measure_run(work, row_of(work, task.at.image, task.image, y),
                      is_set ? label_of(work, node_in(word, index, run.x)) : 0,
                      column * kWordPixels + run.x, run.y);
        }
      }
    }
  }
}
