// Upright tables: entry (X, Y) is the sum of the terms with x <= X and y <= Y.
//
// A tile leaves the sum of each of its columns on its bottom edge. On its right edge it leaves, for
// each row, the sum of its terms down to that row. Right edges are then scanned across. After
// that, bottom edges and the right edges' last rows are scanned down.

// Nothing follows the last column of tiles, so it has no right edge.
bool has_right_edge(const struct TableTask* task, int column) {
  return column >= 0 && column < task->tiles_across - 1;
}

// One sum for each row of every band.
global Sum* right_edge(Work work, const struct TableTask* task, int column, int channel) {
  const long edge = column * task->image.channels + channel;
  return (global Sum*)locate(work, task->at.rows) + edge * task->bands * task->tile_rows;
}

// The entry just left of the tile in row `y`, from that row's `edges` in all tiles to the left and
// the entry at the tile's corner. A last row that was scanned down has the corner in it already.
Sum entry_left_of(const struct TableTask* task, Tile tile, int y, Sum corner, Sum edges) {
  return task->is_scanned_down && y == tile.top + task->tile_rows - 1 ? edges : corner + edges;
}
