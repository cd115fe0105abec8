// The distance matrix, infinite where a pair cannot match. A work-group takes TILE_ROWS rows
// against TILE_QUERIES queries, and one work-item takes every GROUP_SIZE-th of those rows.
//
// Values: TILE_ROWS, TILE_QUERIES.

KERNEL match_distances(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct DistanceTask));
  const struct DistanceTask task = *(global const struct DistanceTask*)work.task;
  const int row_tiles = divide_up(task.rows, TILE_ROWS);
  const int first_row = work.group % row_tiles * TILE_ROWS;
  const int first_query = work.group / row_tiles * TILE_QUERIES;
  const int end_row = min(first_row + TILE_ROWS, task.rows);
  const int end_query = min(first_query + TILE_QUERIES, task.queries);
  const Row queries = locate(work, task.at.queries), rows = locate(work, task.at.rows);
  global const uchar* mask = locate(work, task.at.mask);
  global float* distances = locate(work, task.at.distances);

  for (size_t query = first_query; query < end_query; ++query) {
    for (size_t row = first_row + get_local_id(0); row < end_row; row += GROUP_SIZE) {
      float value = INFINITY;
      if (!task.at.mask || mask[query * task.mask_pitch + row]) {
        const ulong sum = sum_between(task.metric, queries + query * task.vectors,
                                      rows + row * task.vectors, task.vectors);
        value = sums_floats(task.metric) ? as_float((uint)sum) : (float)sum;
        value = isnan(value) ? INFINITY : task.take_root ? sqrt(value) : value;
      }
      distances[query * task.distances_pitch + row] = value;
    }
  }
}
