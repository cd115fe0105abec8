// The statistics of rectangles of a float image, from the fewest cells that tile each: at most six
// of each level along each axis. `team` work-items take one channel of one rectangle, and share out
// its columns of cells.

// The level of the largest cell that starts at `at` and goes no further than `end`.
int level_at(int at, int end) {
  const int largest = 31 - clz(end - at);
  const int aligned = at == 0 ? largest : 31 - clz(at & -at);
  return min(largest, aligned) / kCellSideLog2;
}

int skip_cells(int at, int end, int count) {
  for (int i = 0; i < count && at < end; ++i) at += cell_side(level_at(at, end));
  return at;
}

// Of the cell that starts at a pixel, whether it is stored or not.
__attribute__((always_inline)) Moments moments_of(Work work, const struct StatisticsTask* task,
                                                  double origin, const Plane* plane, int2 level,
                                                  int2 at) {
  if (level.x + level.y == 0) return pixel_moments(origin, plane, pixel_index(plane, at));
  if (level.x + level.y < kFirstStoredLevel) return line_moments(origin, plane, level, at);
  global const int* starts = locate(work, task->at.level_starts);
  global Cell* cells =
      (global Cell*)locate(work, task->at.cells) + starts[level.y * kMostCellLevels + level.x];
  return cell_moments(origin, cell_at(cells, plane, level, at), level);
}

KERNEL integral_float_rectangles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Moments shares[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct StatisticsTask));
  const struct StatisticsTask task = *(global const struct StatisticsTask*)work.task;
  const int lane = get_local_id(0);
  const int member = lane % task.team;
  const int rectangle = item_in_task(work) / task.team / task.image.channels;
  const int channel = item_in_task(work) / task.team % task.image.channels;
  const Plane plane = {locate(work, task.at.image), task.image, channel};

  const Bounds bounds = bounds_of(work, &task, min(rectangle, task.count - 1));
  const int area = rectangle < task.count ? area_of(bounds) : 0;
  const double origin = area > 0 ? origin_at(&plane, (int2)(bounds.left, bounds.top)) : 0;
  Moments moments = 0;
  for (int x = skip_cells(bounds.left, bounds.right, member); area > 0 && x < bounds.right;
       x = skip_cells(x, bounds.right, task.team)) {
    int2 level = (int2)(level_at(x, bounds.right), 0);
    for (int y = bounds.top; y < bounds.bottom; y += cell_side(level.y)) {
      level.y = level_at(y, bounds.bottom);
      moments += moments_of(work, &task, origin, &plane, level, (int2)(x, y));
    }
  }
  shares[lane] = moments;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (member == 0 && rectangle < task.count) {
    for (int i = 1; i < task.team; ++i) moments += shares[lane + i];
    const double sum = area * origin + moments.x;
    ((global double*)locate(work, task.at.sums))[rectangle * task.sum_pitch + channel] = sum;
    store_statistics(work, &task, rectangle, channel, area, sum, moments.x, moments.y);
  }
}
