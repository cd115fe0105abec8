// Tilted tables on a GPU. A work-item keeps one column's three sums, and after each row passes the
// diagonal ones to its neighbours.
//
// tile_rows is at most STEP, and a tile with its halos is at most GROUP_SIZE elements wide.

// The sum above `element` of the tile, or zero if there is none.
Sum edge_above(Work work, const struct TableTask* task, Address edges, Tile tile, int element) {
  const bool exists = edges != 0 && has_bottom_edge(task, tile.band - 1) && element >= 0 &&
                      element < row_elements(task);
  return exists ? bottom_edge(work, task, edges, tile.band - 1)[element] : 0;
}

KERNEL integral_tilted_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Pixel block[STEP][GROUP_SIZE];
  // Rows take turns with these, so that each needs one barrier.
  local Sum fallings[2][GROUP_SIZE], risings[2][GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct TableTask));
  const struct TableTask task = *(global const struct TableTask*)work.task;
  const int lane = get_local_id(0);
  const int channels = task.image.channels;
  const int span = task.tile_elements + 2 * task.halo;
  const int tiles_in_group = GROUP_SIZE / span;
  const Tile tile = tile_at(&task, work.group * tiles_in_group + lane / span);
  const int in_span = lane % span;
  const int element = tile.left - task.halo + in_span;
  const bool has_tile = lane < tiles_in_group * span;
  const bool has_left = in_span >= channels, has_right = has_tile && in_span + channels < span;
  const bool is_own = has_tile && in_span >= task.halo && in_span < span - task.halo;

  const Address falling_edges = ready_edges(&task, task.at.falling, kStageDiagonals);
  const Address rising_edges = ready_edges(&task, task.at.rising, kStageDiagonals);
  const Address entry_edges = ready_edges(&task, task.at.columns, kStageColumns);
  Sum falling = edge_above(work, &task, falling_edges, tile, element);
  Sum rising = edge_above(work, &task, rising_edges, tile, element);
  Sum entry = edge_above(work, &task, entry_edges, tile, element);
  Pixel pixels[STEP];
  load_pixels(work, &task, element, tile.top, pixels);
#pragma unroll
  for (int i = 0; i < STEP; ++i) block[i][lane] = pixels[i];

  global void* table = locate(work, task.at.table);
  const bool writes = task.stage == kStageTable && is_own && element < row_elements(&task);
  const int rows_to_write = writes ? task.image.height + 1 - tile.top : 0;
  long index = (long)tile.top * task.table_pitch + element;
  for (int i = 0; i < task.tile_rows; ++i, index += task.table_pitch) {
    fallings[i & 1][lane] = falling;
    risings[i & 1][lane] = rising;
    barrier(CLK_LOCAL_MEM_FENCE);

    const Sum term = to_term(block[i][lane], false);
    falling = term + (has_left ? fallings[i & 1][lane - channels] : 0);
    rising = has_right ? risings[i & 1][lane + channels] : 0;
    entry += falling + rising;
    rising += term;
    if (i < rows_to_write) store_sum(table, task.store, index, entry);
  }

  if (is_own && task.stage == kStageDiagonals) {
    leave_edge(work, &task, task.at.falling, tile, element, falling);
    leave_edge(work, &task, task.at.rising, tile, element, rising);
  }
  if (is_own && task.stage == kStageColumns) {
    leave_edge(work, &task, task.at.columns, tile, element, entry);
  }
}
