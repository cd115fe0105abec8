// Otsu's level: the bin after which a split of the histogram has the greatest variance between its
// two classes, or the lowest such. An integer type has a bin for each value. A float image has
// kFewBins between its least and greatest finite values, and the level is a bin's centre.
//
// `parts` work-groups take the tiles in turn, and each has a range and a histogram of its own.

ALWAYS_INLINE int8 is_counted(Row row, int run, float8 values) {
  return is_finite(values) & (elements_of(run) < row.length);
}

// Ranges are (least, -greatest), so that they join by their minimum.
KERNEL image_otsu_ranges(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float2 ranges[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct OtsuTask));
  const struct OtsuTask task = *(global const struct OtsuTask*)work.task;
  float8 least = INFINITY, negated = INFINITY;
  for (int tile = item_in_task(work); tile < tiles_in(task.runs, USUAL_TILE);
       tile += task.parts * GROUP_SIZE) {
    const Share share = share_of(task.runs, USUAL_TILE, tile);
    for (int y = share.top; y < share.bottom; ++y) {
      const Row image = row_of(work, task.at.image, task.image, y);
      for (int run = share.left; run < share.right; ++run) {
        const float8 values = load_run(image, run);
        const int8 counts = is_counted(image, run, values);
        least = (counts & (values < least)) ? values : least;
        negated = (counts & (-values < negated)) ? -values : negated;
      }
    }
  }
  const float8 fours = fmin((float8)(least.lo, negated.lo), (float8)(least.hi, negated.hi));
  const float4 twos = fmin(fours.even, fours.odd);
  const int item = get_local_id(0);
  ranges[item] = fmin(twos.even, twos.odd);
  for (int half_span = GROUP_SIZE / 2; half_span > 0; half_span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_span) ranges[item] = fmin(ranges[item], ranges[item + half_span]);
  }
  if (item == 0) ((global float2*)locate(work, task.at.ranges))[work.group] = ranges[0];
}

// The start of the first bin, and the width of each.
float2 bins_of(Work work, const struct OtsuTask* task) {
  if (task->image.type != kFloat32) return (float2)(least_of(task->image.type) - 0.5f, 1);
  global const float2* ranges = locate(work, task->at.ranges);
  float2 range = INFINITY;
  for (int part = 0; part < task->parts; ++part) range = fmin(range, ranges[part]);
  if (range.x == INFINITY) return 0;
  return (float2)(range.x, -range.y / kFewBins - range.x / kFewBins);
}

// -1 for a value that is not counted. Halves keep the difference finite.
ALWAYS_INLINE int8 bins_in_run(Row row, int run, float2 bins, int count) {
  const float8 values = load_run(row, run), last = count - 1;
  const float8 places = (0.5f * values - 0.5f * bins.x) / (0.5f * bins.y);
  return convert_int8(places < last ? places : last) | ~is_counted(row, run, values);
}

// A work-group of one needs no atomics, which are slow on a CPU.
ALWAYS_INLINE void tally(local uint* few, global uint* many, int bins, int bin) {
  if (bin < 0) return;
  if (GROUP_SIZE == 1) {
    ++many[bin];
  } else if (bins == kFewBins) {
    atomic_inc(few + bin);
  } else {
    atomic_inc(many + bin);
  }
}

KERNEL image_otsu_histograms(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint nearby[kFewBins];
  const Work work = find_work(workspace, resident, launch, sizeof(struct OtsuTask));
  const struct OtsuTask task = *(global const struct OtsuTask*)work.task;
  global uint* histogram = (global uint*)locate(work, task.at.histograms) + work.group * task.bins;
  const int item = get_local_id(0);
  for (int bin = item; bin < task.bins; bin += GROUP_SIZE) histogram[bin] = 0;
  for (int bin = item; bin < kFewBins; bin += GROUP_SIZE) nearby[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const float2 bins = bins_of(work, &task);
  for (int tile = item_in_task(work); tile < tiles_in(task.runs, USUAL_TILE);
       tile += task.parts * GROUP_SIZE) {
    const Share share = share_of(task.runs, USUAL_TILE, tile);
    for (int y = share.top; y < share.bottom; ++y) {
      const Row image = row_of(work, task.at.image, task.image, y);
      for (int run = share.left; run < share.right; ++run) {
        int found[kRunLength];
        vstore8(bins_in_run(image, run, bins, task.bins), 0, found);
#pragma unroll
        for (int i = 0; i < kRunLength; ++i) tally(nearby, histogram, task.bins, found[i]);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int bin = item; bin < kFewBins; bin += GROUP_SIZE) histogram[bin] += nearby[bin];
}

// Adds the other histograms to the first. A work-group takes kFewBins of the bins.
KERNEL image_otsu_total(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct OtsuTask));
  const struct OtsuTask task = *(global const struct OtsuTask*)work.task;
  global uint* counts = (global uint*)locate(work, task.at.histograms) + work.group * kFewBins;
  for (int bin = get_local_id(0); bin < kFewBins; bin += GROUP_SIZE) {
    uint total = 0;
#pragma unroll 16
    for (int part = 0; part < task.parts; ++part) total += counts[part * task.bins + bin];
    counts[bin] = total;
  }
}

// Classes are (the number of pixels, the sum of their bins). Proportional to the variance between
// `below` and the rest.
WidestFloat separation(ulong2 below, ulong2 all) {
  const ulong2 above = all - below;
  const WidestFloat gap = (WidestFloat)above.y * below.x - (WidestFloat)below.y * above.x;
  return above.x == 0 ? 0 : gap * gap / ((WidestFloat)below.x * above.x);
}

// One work-group, each of whose work-items takes a stretch of the bins.
KERNEL image_otsu_level(global uchar* workspace, global uchar* resident, uint4 launch) {
  local ulong2 stretches[GROUP_SIZE];
  local WidestFloat scores[GROUP_SIZE];
  local int splits[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct OtsuTask));
  const struct OtsuTask task = *(global const struct OtsuTask*)work.task;
  global const uint* counts = locate(work, task.at.histograms);
  const int item = get_local_id(0);
  const int begin = item * (task.bins / GROUP_SIZE), end = begin + task.bins / GROUP_SIZE;

  ulong2 own = 0;
  for (int bin = begin; bin < end; ++bin) own += (ulong)counts[bin] * (ulong2)(1, bin);
  stretches[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong2 below = 0, all = 0;
  for (int other = 0; other < GROUP_SIZE; ++other) {
    if (other == item) below = all;
    all += stretches[other];
  }
  WidestFloat best = 0;
  int split = 0;
  for (int bin = begin; bin < end; ++bin) {
    below += (ulong)counts[bin] * (ulong2)(1, bin);
    const WidestFloat score = counts[bin] == 0 ? 0 : separation(below, all);
    if (score > best) {
      best = score;
      split = bin;
    }
  }
  scores[item] = best;
  splits[item] = split;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (item != 0) return;
  for (int other = 1; other < GROUP_SIZE; ++other) {
    if (scores[other] > best) {
      best = scores[other];
      split = splits[other];
    }
  }
  const float2 bins = bins_of(work, &task);
  *(global float*)locate(work, task.at.level) = fma(split + 0.5f, bins.y, bins.x);
}
