// The statistics of rectangles of an integer image, from four entries of each of its int64 tables.
// One work-item takes one channel of one rectangle.

long sum_within(Work work, const struct StatisticsTask* task, Address table, Bounds bounds,
                int channel) {
  global const long* entries = (global const long*)locate(work, table) + channel;
  global const long* top = entries + (long)bounds.top * task->table_pitch;
  global const long* bottom = entries + (long)bounds.bottom * task->table_pitch;
  const int left = bounds.left * task->image.channels, right = bounds.right * task->image.channels;
  return bottom[right] - bottom[left] - top[right] + top[left];
}

KERNEL integral_integer_rectangles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct StatisticsTask));
  const struct StatisticsTask task = *(global const struct StatisticsTask*)work.task;
  const int rectangle = item_in_task(work) / task.image.channels;
  const int channel = item_in_task(work) % task.image.channels;
  if (rectangle >= filled_rows(work, task.at.count, task.count)) return;

  const Bounds bounds = bounds_of(work, &task, rectangle);
  const long area = area_of(bounds);
  const long sum = sum_within(work, &task, task.at.sum_table, bounds, channel);
  const long squares = sum_within(work, &task, task.at.squared_table, bounds, channel);
  // Moving the origin to the whole number nearest the mean is exact. No pixel is nearer to the mean
  // than that, so at most half of the squares then cancels.
  const long origin = convert_int_rte((float)sum / max(area, 1L));
  const long offsets = sum - area * origin;
  ((global long*)locate(work, task.at.sums))[rectangle * task.sum_pitch + channel] = sum;
  store_statistics(work, &task, rectangle, channel, area, sum, offsets,
                   squares - origin * (sum + offsets));
}
