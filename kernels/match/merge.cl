// Merges each query's lists into its k nearest rows, best first. A place with no match gets row -1.
// The exact sum is rounded to float32 here, after ordering. One work-item handles one query.

KERNEL match_merge(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MergeTask));
  const struct MergeTask task = *(global const struct MergeTask*)work.task;
  const int query = item_in_task(work);
  if (query >= task.queries) return;

  const size_t first = (size_t)query * task.k;
  global struct Candidate* best = (global struct Candidate*)locate(work, task.at.lists) + first;
  for (int list = 1; list < task.lists; ++list) {
    global const struct Candidate* others = best + (size_t)list * task.queries * task.k;
    for (int i = 0; i < task.k; ++i) {
      if (is_better(others[i], best[0])) replace_worst(best, task.k, others[i]);
    }
  }

  global int* images = (global int*)locate(work, task.at.images) + first;
  global int* rows = (global int*)locate(work, task.at.rows) + first;
  global float* distances = (global float*)locate(work, task.at.distances) + first;
  for (int place = task.k - 1; place >= 0; --place) {
    const struct Candidate worst = best[0];
    images[place] = worst.image;
    rows[place] = worst.row;
    distances[place] = task.take_root ? sqrt(sum_of(worst.key)) : sum_of(worst.key);
    replace_worst(best, place, best[place]);
  }
}
