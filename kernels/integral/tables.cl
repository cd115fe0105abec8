// What the kernels of all tables share.
//
// Positions are the table's. The term at (x, y) is pixel (x - 1, y - 1) or its square, and zero
// outside the image. An element is one channel at one x. Channels never mix.
//
// A table is cut into tiles of tile_elements x tile_rows, and a row of tiles is a band. Each tile
// first sums its own terms to its edges. Those are added up from tile to tile, and each tile
// then starts from its neighbours' edges and writes its entries. So the large table is written once
// and never read, and no group waits for another. Nothing is ever subtracted: an entry's rounding
// error, or NaN, comes only from the pixels that it covers.

typedef struct {
  int column, band;
  int left, top;  // Its first element and row.
} Tile;

int row_elements(const struct TableTask* task) {
  return (task->image.width + 1) * task->image.channels;
}

Tile tile_at(const struct TableTask* task, int index) {
  const int band = index / task->tiles_across;
  const int column = index - band * task->tiles_across;
  const Tile tile = {column, band, column * task->tile_elements, band * task->tile_rows};
  return tile;
}

// Nothing follows the last band, so it has no bottom edge.
bool has_bottom_edge(const struct TableTask* task, int band) {
  return band >= 0 && band < task->bands - 1;
}

// One sum for each element of the band's last row.
global Sum* bottom_edge(Work work, const struct TableTask* task, Address edges, int band) {
  return (global Sum*)locate(work, edges) + (long)band * row_elements(task);
}

int store_bytes(int store) { return store == kStoreInt32 || store == kStoreFloat32 ? 4 : 8; }

// The index in the image of the pixel that gives a term.
long pixel_index(const struct TableTask* task, int element, int y) {
  return (long)(y - 1) * task->image.pitch + element - task->image.channels;
}

Sum to_term(Pixel pixel, bool squared) { return squared ? (Sum)square(pixel) : (Sum)pixel; }
