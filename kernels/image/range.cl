// The range of an image's data, without its no-data values, and the scale that suits it.
//
// Rasters mark missing pixels with a value far from any measurement. So a value is no data if its
// magnitude is at least 2^gap times that of every smaller one, and of 1, while some smaller one is
// not zero. With `has_markers`, so is a value of -512 or less that is beyond all the positive ones,
// and 2^MARKER_GAP times every negative one nearer zero. Magnitudes are rounded down to powers of
// two.
//
// `parts` work-groups take an image's tiles in turn. They join their findings by atomic ors, minima
// and maxima, whose order does not matter.

#define MARKER_GAP 5
#define LEAST_MARKER_POWER 9

// Integers that are ordered as the floats are. It is its own inverse.
int ordered_bits(int bits) { return bits < 0 ? bits ^ INT_MAX : bits; }

ulong joined_words(global const uint* words) { return upsample(words[1], words[0]); }

// The lowest of `powers` from `first` on that is `gap` above the next lower, or 64 if none is.
int power_after_gap(ulong powers, int gap, int first) {
  int last = 0;
  for (ulong rest = powers; rest != 0; rest &= rest - 1) {
    const int power = 63 - (int)clz(rest & -rest);
    if (power >= first && power - last >= gap) return power;
    last = power;
  }
  return 64;
}

float limit_at(int power) { return power < 64 ? as_float((power + 127) << 23) : INFINITY; }

// The data lie strictly between these two.
float2 data_limits(Work work, const struct RangeTask* task) {
  global const struct ValueRange* range = locate(work, task->at.range);
  const ulong positive = joined_words(range->positive_powers);
  const ulong negative = joined_words(range->negative_powers);
  const ulong all = positive | negative;
  const int above_lowest = 64 - (int)clz(all & -all), above_positive = 64 - (int)clz(positive);
  const int huge = power_after_gap(all, task->gap, above_lowest);
  const int marker = power_after_gap(negative, MARKER_GAP,
                                     max(LEAST_MARKER_POWER, max(above_lowest, above_positive)));
  return (float2)(-limit_at(task->has_markers ? min(huge, marker) : huge), limit_at(huge));
}

ALWAYS_INLINE int8 is_data(float8 values, float2 limits) {
  return (values > limits.x) & (values < limits.y);
}

uint union_of(uint8 words) {
  const uint4 four = words.lo | words.hi;
  return four.x | four.y | four.z | four.w;
}

KERNEL range_powers(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint found[4];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RangeTask));
  const struct RangeTask task = *(global const struct RangeTask*)work.task;
  const int item = get_local_id(0);
  for (int word = item; word < 4; word += GROUP_SIZE) found[word] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint8 own[4] = {(uint8)(0), (uint8)(0), (uint8)(0), (uint8)(0)};
  for (int tile = item_in_task(work); tile < tiles_in(task.runs, USUAL_TILE);
       tile += task.parts * GROUP_SIZE) {
    const Share share = share_of(task.runs, USUAL_TILE, tile);
    for (int y = share.top; y < share.bottom; ++y) {
      const Row image = row_of(work, task.at.image, task.image, y);
      for (int run = share.left; run < share.right; ++run) {
        const float8 values = load_run(image, run);
        const int8 counts = is_finite(values) & (values != 0) & (elements_of(run) < image.length);
        const int8 exponent = (as_int8(absolute(values)) >> 23) - 127;
        const int8 power = exponent < 0 ? (int8)(0) : exponent > 63 ? (int8)(63) : exponent;
        const int8 place = (power >> 5) + (2 & (values < 0));
        const int8 bit = counts & ((int8)(1) << (power & 31));
#pragma unroll
        for (int word = 0; word < 4; ++word) own[word] |= as_uint8(bit & (place == word));
      }
    }
  }
#pragma unroll
  for (int word = 0; word < 4; ++word) {
    if (union_of(own[word]) != 0) atomic_or(found + word, union_of(own[word]));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  global uint* powers = locate(work, task.at.range);
  for (int word = item; word < 4; word += GROUP_SIZE) atomic_or(powers + word, found[word]);
}

float least_lane(float8 values) {
  const float4 four = fmin(values.lo, values.hi);
  return fmin(fmin(four.x, four.y), fmin(four.z, four.w));
}

KERNEL range_extremes(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float2 found[GROUP_SIZE];  // (least, -greatest), so that they join by their minimum.
  const Work work = find_work(workspace, resident, launch, sizeof(struct RangeTask));
  const struct RangeTask task = *(global const struct RangeTask*)work.task;
  const float2 limits = data_limits(work, &task);
  float8 least = INFINITY, negated = INFINITY;
  for (int tile = item_in_task(work); tile < tiles_in(task.runs, USUAL_TILE);
       tile += task.parts * GROUP_SIZE) {
    const Share share = share_of(task.runs, USUAL_TILE, tile);
    for (int y = share.top; y < share.bottom; ++y) {
      const Row image = row_of(work, task.at.image, task.image, y);
      for (int run = share.left; run < share.right; ++run) {
        const float8 values = load_run(image, run);
        const int8 counts = is_data(values, limits) & (elements_of(run) < image.length);
        least = (counts & (values < least)) ? values : least;
        negated = (counts & (-values < negated)) ? -values : negated;
      }
    }
  }
  const int item = get_local_id(0);
  found[item] = (float2)(least_lane(least), least_lane(negated));
  for (int half_span = GROUP_SIZE / 2; half_span > 0; half_span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_span) found[item] = fmin(found[item], found[item + half_span]);
  }
  if (item != 0) return;
  global struct ValueRange* range = locate(work, task.at.range);
  atomic_min(&range->least, ordered_bits(as_int(found[0].x)));
  atomic_max(&range->greatest, ordered_bits(as_int(-found[0].y)));
}

// A copy of a float image with NaN for its no-data values.
KERNEL range_clean(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float2 limits;
  const Work work = find_work(workspace, resident, launch, sizeof(struct RangeTask));
  const struct RangeTask task = *(global const struct RangeTask*)work.task;
  if (get_local_id(0) == 0) limits = data_limits(work, &task);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float2 own_limits = limits;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row cleaned = row_of(work, task.at.cleaned, task.image, y);
    for (int run = share.left; run < share.right; ++run) {
      const float8 values = load_run(image, run);
      const int8 stays = is_data(values, own_limits) | ~is_finite(values);
      store_words(cleaned, run, as_uint8(stays ? values : (float8)(NAN)));
    }
  }
}
