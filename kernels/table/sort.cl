// A stable sort of unsigned 64-bit keys that keeps only the lowest few, or all. It gives their
// original indices too.
//
// One launch cuts the keys into sorted runs, as sort_tiles.cl or sort_strips.cl does it. Each later
// one merges runs: a key's new place is the number of keys before it in all of them, so one
// work-item places one key by binary searches.

bool comes_before(ulong key, int index, ulong other_key, int other_index) {
  return key < other_key || (key == other_key && index < other_index);
}

// How many of the filled keys lie in a run's span.
int keys_in_span(const struct SortTask* task, int filled, int run) {
  return clamp((long)filled - (long)run * task->span, 0L, (long)task->span);
}

void store_sorted_count(Work work, const struct SortTask* task, int filled) {
  if (item_in_task(work) == 0)
    *(global int*)locate(work, task->at.sorted_count) = min(filled, task->most);
}

int count_below(global const ulong* keys, int count, ulong key, bool counts_equal) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) / 2;
    const bool is_below = keys[middle] < key || (counts_equal && keys[middle] == key);
    low = is_below ? middle + 1 : low;
    high = is_below ? high : middle;
  }
  return low;
}

KERNEL table_merge_runs(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct SortTask));
  const struct SortTask task = *(global const struct SortTask*)work.task;
  const int filled = filled_rows(work, task.at.count, task.capacity);
  const int runs = divide_up(filled, task.span), stride = min(task.span, task.most);
  const int merged_stride = min((long)task.span * task.fan_in, (long)task.most);
  global const ulong* keys = locate(work, task.at.keys);

  for (int i = own_index(); i < kGroupItems; i += GROUP_SIZE) {
    const int index = work.group * kGroupItems + i, run = index / stride;
    int place = index % stride;
    if (place >= keys_in_span(&task, filled, run)) continue;
    const int first = run - run % task.fan_in, end = min(first + task.fan_in, runs);
    const ulong key = keys[index];
    for (int other = first; other < end && place < task.most; ++other) {
      if (other == run) continue;
      place += count_below(keys + other * stride, min(keys_in_span(&task, filled, other), stride),
                           key, other < run);
    }
    if (place >= task.most) continue;
    place += run / task.fan_in * merged_stride;
    ((global ulong*)locate(work, task.at.sorted_keys))[place] = key;
    ((global int*)locate(work, task.at.sorted_order))[place] =
        ((global const int*)locate(work, task.at.order))[index];
  }
}
