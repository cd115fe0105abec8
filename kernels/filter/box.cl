// The rounded means of windows of integers, from four entries each of the integral table of the
// padded image. The table may have wrapped. Halves are rounded up.

KERNEL filter_box(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoxTask));
  const struct BoxTask task = *(global const struct BoxTask*)work.task;
  const float share_of_pixel = 1.0f / task.area;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    global const uchar *top = row_of(work, task.at.table, task.table, y).bytes,
                       *bottom = top + task.window_rows * task.table.pitch;
#define SUMS(type)                                                  \
  (vload8(run, (global const type*)bottom + task.window_elements) - \
   vload8(run, (global const type*)bottom) -                        \
   vload8(run, (global const type*)top + task.window_elements) +    \
   vload8(run, (global const type*)top))
    for (int run = share.left; run < share.right; ++run) {
      const long8 sums =
          task.table.type == kInt32 ? convert_long8(as_int8(SUMS(uint))) : SUMS(long);
      // A guess within 1, which the remainder corrects.
      const int8 guess = convert_int8(convert_float8(sums) * share_of_pixel);
      const int8 rest = as_int8(convert_uint8(sums) - as_uint8(guess) * (uint)task.area);
      store_run(row_of(work, task.at.result, task.result, y), run,
                convert_float8(guess - (2 * rest >= task.area) + (2 * rest < -task.area)));
    }
  }
}
