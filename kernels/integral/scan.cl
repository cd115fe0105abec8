// Replaces each sum in a matrix with the total of its line up to and including it. A line goes down
// the rows, and moves `drift` columns to the right with each. It is cut into `parts`, and one
// work-item scans one part.

// Loading several sums before using any lets their latencies overlap.
#define SUMS_IN_FLIGHT 12

void load_sums(global const Sum* first, long step, int count, Sum* sums) {
#pragma unroll
  for (int i = 0; i < SUMS_IN_FLIGHT; ++i, first += step) sums[i] = i < count ? *first : 0;
}

Sum total_of(global const Sum* first, long step, int count) {
  Sum total = 0;
#pragma unroll 1
  for (; count > 0; count -= SUMS_IN_FLIGHT, first += SUMS_IN_FLIGHT * step) {
    Sum sums[SUMS_IN_FLIGHT];
    load_sums(first, step, count, sums);
#pragma unroll
    for (int i = 0; i < SUMS_IN_FLIGHT; ++i) total += sums[i];
  }
  return total;
}

KERNEL integral_scan(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Sum part_totals[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct EdgeScanTask));
  const struct EdgeScanTask task = *(global const struct EdgeScanTask*)work.task;
  const int lane = get_local_id(0);
  const int lines_in_group = GROUP_SIZE / task.parts;
  const int part = lane / lines_in_group, line = lane % lines_in_group;

  // Where the line is in row 0, which may be left of the matrix, and the rows in which it is
  // inside.
  const int start = work.group * lines_in_group + line - (task.rows - 1) * task.drift;
  int top = 0, bottom = task.rows;
  if (task.drift > 0) {
    top = divide_up(max(-start, 0), task.drift);
    bottom = min(bottom, divide_up(task.columns - start, task.drift));
  }
  const int part_rows = divide_up(bottom - top, task.parts);
  top += part * part_rows;
  const int count = start < task.columns ? min(part_rows, bottom - top) : 0;
  const long step = task.row_stride + (long)task.drift * task.column_stride;
  global Sum* first =
      (global Sum*)locate(work, task.at.sums) + ((long)start * task.column_stride + top * step);

  part_totals[lane] = total_of(first, step, part < task.parts - 1 ? count : 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  Sum total = 0;
  for (int i = 0; i < part; ++i) total += part_totals[i * lines_in_group + line];
  for (int row = 0; row < count; row += SUMS_IN_FLIGHT) {
    Sum sums[SUMS_IN_FLIGHT];
    load_sums(first + row * step, step, count - row, sums);
#pragma unroll
    for (int i = 0; i < SUMS_IN_FLIGHT; ++i) {
      total += sums[i];
      if (row + i < count) first[(row + i) * step] = total;
    }
  }
}
