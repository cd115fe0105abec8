// A whole erosion or dilation by a rectangle, for GPUs, exactly.
//
// A work-group takes the minima of the rectangle's rows while it loads a tile. It then widens the
// keys into minima of 4, 16, 64, ... neighbours along the tile's rows or, for a tall column of
// cells, down the tile.

KERNEL morphology_rectangle_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local WORD tile[LOCAL_WORDS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct MorphologyLocalTask));
  const struct MorphologyLocalTask task = *(global const struct MorphologyLocalTask*)work.task;
  const int2 corner = own_corner(work, &task);
  load_tile(tile, work, &task, corner);
  for (int span = 1; span < task.length; span *= 4)
    widen_tile(tile, &task, span, min(4 * span, task.length));
  store_tile(tile, work, &task, corner);
}
