// How a task's grid is shared out. Work-items take its tiles in row-major order, so a grid of any
// shape fills the groups. A GPU's usual tile is one piece, and a CPU's group is one work-item.
//
// Values: TILE_WIDTH, TILE_HEIGHT.

#define USUAL_TILE ((struct Grid){TILE_WIDTH, TILE_HEIGHT})

// The part of a tile that is in the grid. One past the last has no rows.
typedef struct {
  int left, top, right, bottom;
} Share;

int tiles_in(struct Grid grid, struct Grid tile) {
  return divide_up(grid.columns, tile.columns) * divide_up(grid.rows, tile.rows);
}

Share share_of(struct Grid grid, struct Grid tile, uint index) {
  const uint across = divide_up(grid.columns, tile.columns);
  const int left = index % across * tile.columns, top = index / across * tile.rows;
  const Share share = {left, top, left + min(tile.columns, grid.columns - left),
                       top + min(tile.rows, grid.rows - top)};
  return share;
}

Share own_share(Work work, struct Grid grid) {
  return share_of(grid, USUAL_TILE, item_in_task(work));
}
