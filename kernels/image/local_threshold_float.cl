// image_local_threshold for float images, whose tables are float64.

// Raised by a bound on the table's rounding, so that a flat area is never above its own mean.
ALWAYS_INLINE double8 float_sums(Windows windows, int run) {
  global const double* top = (global const double*)windows.top.bytes;
  global const double* bottom = (global const double*)windows.bottom.bytes;
  const double8 last = vload8(run, bottom + windows.side);
  return (last - vload8(run, bottom)) - (vload8(run, top + windows.side) - vload8(run, top)) +
         0x1p-46 * (last < 0 ? -last : last);
}

KERNEL image_local_threshold_float(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct LocalThresholdTask));
  const struct LocalThresholdTask task = scaled_task(work);
  const double area = task.window * task.window, share_of_pixel = 1 / area;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row mask = row_of(work, task.at.mask, task.mask, y);
    const Windows sums = windows_of(work, task.at.sums, task.sums, y, task.window);
    const Windows squares = windows_of(work, task.at.squares, task.squares, y, task.window);
    const Windows flaws = windows_of(work, task.at.flaws, task.flaws, y, task.window);
    for (int run = share.left; run < share.right; ++run) {
      const float8 values = load_run(image, run);
      const double8 pixels = convert_double8(values);
      const double8 sum = float_sums(sums, run);
      const double8 excess = sum - area * pixels;
      const float8 mean_excess = convert_float8(share_of_pixel * excess);
      int8 is_above;
      if (task.at.squares == 0) {
        is_above = mean_excess < task.offset;
      } else {
        const double8 spread = float_sums(squares, run) - pixels * (sum + excess);
        is_above =
            is_above_sauvola(&task, values, mean_excess, convert_float8(share_of_pixel * spread));
      }
      store_mask(mask, run, is_above & (int32_sums(flaws, run) == 0), task.invert);
    }
  }
}
