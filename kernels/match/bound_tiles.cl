// Bounds for GPUs. A warp takes one tile of queries through a stripe of blocks, with its sums in
// registers. Warps never wait for each other, and neighbours read the same rows, which the cache
// shares between them. A tile file supplies the arithmetic.

KERNEL match_bound_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = *(global const struct BoundTask*)work.task;
  const int warp = work.group * (GROUP_SIZE / WARP) + get_local_id(0) / WARP;
  const int tiles = divide_up(task.queries, kTileQueries);
  const int first_query = warp % tiles * kTileQueries;
  const int first_block = warp / tiles * task.stripe_blocks;
  const int end_block =
      min(first_block + task.stripe_blocks, divide_up(task.rows, task.block_rows));

  const Operand tile = {
      (global const uint4*)locate(work, task.at.queries) + (size_t)first_query * task.vectors,
      (global const uint*)locate(work, task.at.query_weights) + first_query,
      task.queries - first_query - 1, task.vectors};
  const Operand train = {locate(work, task.at.rows), locate(work, task.at.row_weights),
                         task.rows - 1, task.vectors};
  const Queries queries = hold_queries(tile);
  global float* restrict bounds = (global float*)locate(work, task.at.bounds) +
                                  (size_t)(first_query + own_query()) * task.bounds_pitch;

  for (int block = first_block; block < end_block; block += kTileBlocks) {
    Score least[OWN_QUERIES];
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) least[i] = WORST_SCORE;
    const int first_row = block * task.block_rows;
    const int end_row = min(first_row + task.block_rows, task.rows);
    for (int row = first_row; row < end_row; row += STEP_ROWS) {
      lower_scores(least, &queries, train, row, task.block_rows);
    }
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) {
      const float bound = finish_bound(sum_of(least[i], &queries, i), task.shrink);
      if (own_query() + 8 * i <= tile.last && block + own_block() < end_block) {
        bounds[8 * i * task.bounds_pitch + block + own_block()] = bound;
      }
    }
  }
}
