// Exclusive prefix sums of int32, and the ordered compaction that follows from them. The total must
// fit int32.
//
// A group takes one span of the values. The first launch sums each span but the last, and in the
// second a group adds those before its own.

#define RUN_LENGTH 8  // Consecutive values for one work-item.

int2 span_of(Work work, const struct ScanTask* task) {
  const int first = work.group * task->span;
  return (int2)(first, min(first + task->span, filled_rows(work, task->at.count, task->capacity)));
}

ALWAYS_INLINE int own_sum(global const int* values, int2 range) {
  int sum = 0;
  for (int i = range.x + own_index(); i < range.y; i += GROUP_SIZE) sum += values[i];
  return sum;
}

KERNEL table_sum_spans(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int sums[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScanTask));
  const struct ScanTask task = *(global const struct ScanTask*)work.task;
  const int total = scan_group(sums, own_sum(locate(work, task.at.values), span_of(work, &task))).y;
  if (own_index() == 0) ((global int*)locate(work, task.at.span_sums))[work.group] = total;
}

KERNEL table_scan(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int sums[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScanTask));
  const struct ScanTask task = *(global const struct ScanTask*)work.task;
  global const int* values = locate(work, task.at.values);
  global int *starts = locate(work, task.at.starts), *kept = locate(work, task.at.kept);
  const int2 span = span_of(work, &task);

  int before = scan_group(sums, own_sum(locate(work, task.at.span_sums), (int2)(0, work.group))).y;
  int step = span.x;
  do {
    const int first = step + own_index() * RUN_LENGTH, end = min(first + RUN_LENGTH, span.y);
    int sum = 0;
    for (int i = first; i < end; ++i) sum += values[i];
    const int2 scanned = scan_group(sums, sum);
    for (int i = first, start = before + scanned.x; i < end; start += values[i++]) {
      if (task.at.starts) starts[i] = start;
      if (task.at.kept && values[i]) kept[start] = i;
    }
    before += scanned.y;
    step += GROUP_SIZE * RUN_LENGTH;
  } while (step < span.y);
  if (work.group == task.spans - 1 && own_index() == 0)
    *(global int*)locate(work, task.at.total) = before;
}
