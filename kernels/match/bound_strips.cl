// Bounds for CPUs. One work-item takes a strip of queries, which stay cached, through a stripe of
// blocks. A strip file supplies the arithmetic.

KERNEL match_bound_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = *(global const struct BoundTask*)work.task;
  const int strips = divide_up(task.queries, kStripQueries);
  const int first_query = work.group % strips * kStripQueries;
  const int queries = min((int)kStripQueries, task.queries - first_query);
  const int first_block = work.group / strips * task.stripe_blocks;
  const int end_block =
      min(first_block + task.stripe_blocks, divide_up(task.rows, task.block_rows));
  const size_t words = 4 * task.vectors;
  global const int* train = locate(work, task.at.rows);
  global float* bounds =
      (global float*)locate(work, task.at.bounds) + (size_t)first_query * task.bounds_pitch;

  for (int block = first_block; block < end_block; ++block) {
    const int row = block * task.block_rows;
    float sums[kStripQueries];
    find_least(sums, locate(work, task.at.queries), first_query, queries, train + row * words,
               min(task.block_rows, task.rows - row), words);
    for (int i = 0; i < queries; ++i) {
      bounds[(size_t)i * task.bounds_pitch + block] = finish_bound(sums[i], task.shrink);
    }
  }
}
