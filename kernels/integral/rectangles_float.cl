// The statistics of rectangles of a float image, from the fewest cells that tile each: at most six
// of each level along each axis. `team` work-items take one channel of one rectangle, and share out
// its rows of cells.

#define LAST_FETCHED_LEVEL 5  // Of the two axes together.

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

global const Cell* stored_row(Work work, const struct StatisticsTask* task, const Plane* plane,
                              int2 level, int y) {
  global const int* starts = locate(work, task->at.level_starts);
  global Cell* cells = locate(work, task->at.cells);
  return cell_row(cells + starts[level.y * kMostCellLevels + level.x], plane, level, y);
}

// Of the cells of `level` from `first` up to `end`, in the row of them that starts at the pixel
// `y`.
ALWAYS_INLINE Moments run_moments(Work work, const struct StatisticsTask* task, double origin,
                                  const Plane* plane, int2 level, int y, int first, int end) {
  Moments moments = 0;
  if (level.x + level.y >= kFirstStoredLevel) {
    global const Cell* row = stored_row(work, task, plane, level, y);
#pragma unroll 1
    for (int x = first; x < end; ++x)
      moments += cell_moments(origin, row + x * plane->picture.channels, level);
  } else if (level.x + level.y > 0) {
#pragma unroll 1
    for (int x = first; x < end; ++x) {
      const double4 line =
          line_offsets(origin, plane, pixel_index(plane, (int2)(x * cell_side(level.x), y)),
                       line_step(plane, level));
      moments += total_of(line, line * line);
    }
  } else {
#pragma unroll 1
    for (int x = first; x < end; ++x)
      moments += pixel_moments(origin, plane, pixel_index(plane, (int2)(x, y)));
  }
  return moments;
}

// Each level takes the cells at both ends that no cell of the next one covers.
ALWAYS_INLINE Moments row_moments(Work work, const struct StatisticsTask* task, double origin,
                                  const Plane* plane, int y, int level_y, int first, int end) {
  Moments moments = 0;
  for (int2 level = (int2)(0, level_y); first < end; ++level.x) {
    const int next_first = cells_before(first + CELL_SIDE - 1, 1), next_end = cells_before(end, 1);
    const int middle = min(next_first * CELL_SIDE, end);
    moments +=
        run_moments(work, task, origin, plane, level, y, first, middle) +
        run_moments(work, task, origin, plane, level, y, max(next_end * CELL_SIDE, middle), end);
    first = next_first;
    end = next_end;
  }
  return moments;
}

// Asks for the small cells that row_moments() will read, which are too many to stay in a cache. On
// a Zen 2, overlapping the waits for a whole rectangle's saves two fifths of the time.
ALWAYS_INLINE void fetch_row(Work work, const struct StatisticsTask* task, const Plane* plane,
                             int y, int level_y, int first, int end) {
  const int bytes = pixel_bytes(plane->picture.type);
  for (int i = 0; level_y < kFirstStoredLevel && i < cell_side(level_y); ++i) {
    fetch(plane->image, pixel_index(plane, (int2)(first, y + i)) * bytes);
    fetch(plane->image, pixel_index(plane, (int2)(end - 1, y + i)) * bytes);
  }
  const long step = plane->picture.channels * sizeof(Cell);
  for (int x = max(kFirstStoredLevel - level_y, 0); x + level_y <= LAST_FETCHED_LEVEL; ++x) {
    const int left = cells_before(first + cell_side(x) - 1, x), right = cells_before(end, x);
    if (left >= right) return;
    global const Cell* row = stored_row(work, task, plane, (int2)(x, level_y), y);
    fetch(row, left * step);
    fetch(row, (((left - 1) | (CELL_SIDE - 1)) * step) + sizeof(Cell) - 1);
    fetch(row, (right & -CELL_SIDE) * step);
    fetch(row, (right - 1) * step + sizeof(Cell) - 1);
  }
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

  const bool is_filled = rectangle < filled_rows(work, task.at.count, task.count);
  const Bounds bounds = bounds_of(work, &task, is_filled ? rectangle : 0);
  const int area = is_filled ? area_of(bounds) : 0;
  const double origin =
      area > 0 ? origin_at(&plane, pixel_index(&plane, (int2)(bounds.left, bounds.top))) : 0;
  const int top = area > 0 ? skip_cells(bounds.top, bounds.bottom, member) : bounds.bottom;
  for (int y = top; CAN_FETCH && y < bounds.bottom; y = skip_cells(y, bounds.bottom, task.team))
    fetch_row(work, &task, &plane, y, level_at(y, bounds.bottom), bounds.left, bounds.right);
  Moments moments = 0;
  for (int y = top; y < bounds.bottom; y = skip_cells(y, bounds.bottom, task.team)) {
    moments += row_moments(work, &task, origin, &plane, y, level_at(y, bounds.bottom), bounds.left,
                           bounds.right);
  }
  shares[lane] = moments;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (member == 0 && is_filled) {
    for (int i = 1; i < task.team; ++i) moments += shares[lane + i];
    const double sum = area * origin + moments.x;
    ((global double*)locate(work, task.at.sums))[rectangle * task.sum_pitch + channel] = sum;
    store_statistics(work, &task, rectangle, channel, area, sum, moments.x, moments.y);
  }
}
