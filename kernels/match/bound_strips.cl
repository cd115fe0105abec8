// Bounds for CPUs. One work-item takes a strip of queries, which stay cached, through a stripe of
// blocks. A strip file supplies the arithmetic.

KERNEL match_bound_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = filled_task(work);
  const Stripe stripe = find_stripe(work, task, work.group, kStripQueries);
  const size_t words = 4 * task.vectors;
  global const int* train = locate(work, task.at.rows);

  for (int block = stripe.first_block; block < stripe.end_block; ++block) {
    const int row = block * task.block_rows;
    float sums[kStripQueries];
    find_least(sums, locate(work, task.at.queries), stripe.first_query, stripe.queries,
               train + row * words, min(task.block_rows, task.rows - row), words);
    for (int i = 0; i < stripe.queries; ++i) {
      stripe.bounds[(size_t)i * task.bounds_pitch + block] = finish_bound(sums[i], task.shrink);
    }
  }
}
