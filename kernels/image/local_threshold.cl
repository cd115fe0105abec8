// Thresholds from the window around each pixel. The image is padded with its border, so that a
// window's sum is four entries of an integral table. A work-item makes runs of pixels.
//
// Sums are taken from the pixel's own value before they are rounded to float32, so the mean's
// comparison is exact for integers, and the variance keeps its precision far from zero.

ALWAYS_INLINE int source_of(int at, int size, bool reflects) {
  return reflects ? reflect_101(at, size) : replicate(at, size);
}

ALWAYS_INLINE float8 load_padded_run(Row row, int x, bool reflects) {
  if (x >= 0 && x + kRunLength <= row.length) return load_run(row, x / kRunLength);
  float values[kRunLength];
#pragma unroll
  for (int i = 0; i < kRunLength; ++i)
    values[i] = load_element(row, source_of(x + i, row.length, reflects));
  return vload8(0, values);
}

// NaN or infinity would spoil every later entry of a table, so they become 0 and are marked as
// flaws.
KERNEL image_pad(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PadTask));
  const struct PadTask task = *(global const struct PadTask*)work.task;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image,
                             source_of(y - task.top, task.height, task.reflects));
    const Row padded = row_of(work, task.at.padded, task.padded, y);
    const Row flaws = row_of(work, task.at.flaws, task.flaws, y);
    for (int run = share.left; run < share.right; ++run) {
      const float8 values = load_padded_run(image, run * kRunLength - task.left, task.reflects);
      store_run(padded, run, is_finite(values) ? values : (float8)(0));
      if (task.at.flaws != 0) store_mask(flaws, run, is_finite(values), true);
    }
  }
}

// A table's rows at the top and the bottom of some windows.
typedef struct {
  Row top, bottom;
  int side;
} Windows;

ALWAYS_INLINE Windows windows_of(Work work, Address table, struct RowFormat format, int y,
                                 int side) {
  const Windows windows = {row_of(work, table, format, y), row_of(work, table, format, y + side),
                           side};
  return windows;
}

// The table may have wrapped.
ALWAYS_INLINE int8 int32_sums(Windows windows, int run) {
  global const uint* top = (global const uint*)windows.top.bytes;
  global const uint* bottom = (global const uint*)windows.bottom.bytes;
  return as_int8(vload8(run, bottom + windows.side) - vload8(run, bottom) -
                 vload8(run, top + windows.side) + vload8(run, top));
}

ALWAYS_INLINE long8 integer_sums(Windows windows, int run) {
  if (windows.top.type == kInt32) return convert_long8(int32_sums(windows, run));
  global const long* top = (global const long*)windows.top.bytes;
  global const long* bottom = (global const long*)windows.bottom.bytes;
  return vload8(run, bottom + windows.side) - vload8(run, bottom) -
         vload8(run, top + windows.side) + vload8(run, top);
}

// The task, with any scale that the device has chosen.
struct LocalThresholdTask scaled_task(Work work) {
  struct LocalThresholdTask task = *(global const struct LocalThresholdTask*)work.task;
  if (task.at.scale == 0) return task;
  global const float* scale = locate(work, task.at.scale);
  task.inverse_range = 1 / scale[0];
  task.black = scale[1];
  return task;
}

// `excess` is the mean less the pixel, and `spread` the mean square of the distance from the pixel.
ALWAYS_INLINE int8 is_above_sauvola(const struct LocalThresholdTask* task, float8 pixels,
                                    float8 excess, float8 spread) {
  const float8 variance = spread - excess * excess;
  const float8 deviation = sqrt(variance > 0 ? variance : (float8)(0));
  return excess < (pixels - task->black + excess) * task->k * (1 - deviation * task->inverse_range);
}

KERNEL image_local_threshold(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct LocalThresholdTask));
  const struct LocalThresholdTask task = scaled_task(work);
  const long area = task.window * task.window;
  const float share_of_pixel = 1.0f / area;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row mask = row_of(work, task.at.mask, task.mask, y);
    const Windows sums = windows_of(work, task.at.sums, task.sums, y, task.window);
    const Windows squares = windows_of(work, task.at.squares, task.squares, y, task.window);
    for (int run = share.left; run < share.right; ++run) {
      const float8 values = load_run(image, run);
      const long8 pixels = convert_long8(convert_int8(values));
      const long8 sum = integer_sums(sums, run);
      const long8 excess = sum - area * pixels;
      int8 is_above;
      if (task.at.squares == 0) {
        is_above = convert_int8(excess < task.excess_limit);
      } else {
        const long8 spread = integer_sums(squares, run) - pixels * (sum + excess);
        is_above = is_above_sauvola(&task, values,
                                    share_of_pixel * convert_float8(to_widest_floats(excess)),
                                    share_of_pixel * convert_float8(to_widest_floats(spread)));
      }
      store_mask(mask, run, is_above, task.invert);
    }
  }
}
