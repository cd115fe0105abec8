// Medians of large windows of bytes (Huang, Yang and Tang, 1979). A work-item moves a window down a
// strip of one column, and keeps its histogram, its median and how many pixels are below that. Each
// step takes two rows of the window, so the time follows its side and not its area.

// A work-item's bins are its own. A GPU's atomic only saves it from waiting for the old count.
ALWAYS_INLINE void add_to_count(local int* bins, int value, int change) {
  if (GROUP_SIZE == 1) {
    bins[value] += change;
  } else {
    atomic_add(bins + value * GROUP_SIZE, change);
  }
}

// Returns how many more are then below the median. Neighbours are often equal, so taking two rows
// at once lets their changes to the bins overlap in time.
ALWAYS_INLINE int replace_row(local int* bins, global const uchar* old, global const uchar* next,
                              const struct MedianTask* task, int median) {
  int below = 0;
#pragma unroll 4
  for (int i = 0; i < task->size; ++i) {
    const int leaving = old[i * task->channels], coming = next[i * task->channels];
    add_to_count(bins, leaving, -1);
    add_to_count(bins, coming, 1);
    below += (coming < median) - (leaving < median);
  }
  return below;
}

KERNEL filter_median_histogram(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int all_bins[256 * GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct MedianTask));
  const struct MedianTask task = *(global const struct MedianTask*)work.task;
  const Share share = share_of(task.grid, (struct Grid){1, task.band_rows}, item_in_task(work));
  if (share.top >= share.bottom) return;
  local int* bins = all_bins + (GROUP_SIZE == 1 ? 0 : get_local_id(0));
  for (int value = 0; value < 256; ++value) bins[value * GROUP_SIZE] = 0;

  global const uchar* column = (global const uchar*)locate(work, task.at.padded) + share.left;
  global uchar* result = (global uchar*)locate(work, task.at.result) + share.left;
  const int middle = task.size * task.size / 2;
  int median = 128, below = 0;
  for (int y = share.top; y < share.top + task.size; ++y) {
    for (int i = 0; i < task.size; ++i) {
      const int value = column[y * task.padded_pitch + i * task.channels];
      add_to_count(bins, value, 1);
      below += value < median;
    }
  }
  for (int y = share.top; y < share.bottom; ++y) {
    if (y > share.top)
      below += replace_row(bins, column + (y - 1) * task.padded_pitch,
                           column + (y + task.size - 1) * task.padded_pitch, &task, median);
    while (below > middle) below -= bins[--median * GROUP_SIZE];
    while (below + bins[median * GROUP_SIZE] <= middle) below += bins[median++ * GROUP_SIZE];
    result[y * task.result_pitch] = median;
  }
}
