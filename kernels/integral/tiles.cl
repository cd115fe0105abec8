// What the GPU's table kernels share. A work-item reads and writes one element of each row of its
// tile. A group takes several tiles when the table is too narrow to fill it with one.
//
// Values: STEP, the rows that are loaded together.

// The pixels that give `element` its terms in STEP rows from `top`. Rows below the table repeat its
// last, which is cheaper than testing each, and harmless since sums only flow down.
void load_pixels(Work work, const struct TableTask* task, int element, int top, Pixel* pixels) {
#pragma unroll
  for (int i = 0; i < STEP; ++i) pixels[i] = 0;
  if (element < task->image.channels || element >= row_elements(task) || top > task->image.height) {
    return;
  }
  const int first_row = max(top, 1);
  const uint pitch = task->image.pitch;
  const uint last = min(task->image.height - first_row, STEP) * pitch;
  // Choosing the type outside the loop over rows keeps all their loads in flight at once.
#pragma unroll
  for (int type = FIRST_PIXEL_TYPE; type <= LAST_PIXEL_TYPE; ++type) {
    if (type != task->image.type) continue;
    global const void* column = (global const uchar*)locate(work, task->at.image) +
                                pixel_index(task, element, first_row) * pixel_bytes(type);
    uint offset = 0;
#pragma unroll
    for (int i = 0; i < STEP; ++i) {
      pixels[i] = pixel_at(column, type, offset);
      if (i > 0 || top > 0) offset = min(offset + pitch, last);
    }
  }
  if (top == 0) pixels[0] = 0;
}

void leave_edge(Work work, const struct TableTask* task, Address edges, Tile tile, int element,
                Sum sum) {
  if (has_bottom_edge(task, tile.band) && element < row_elements(task)) {
    bottom_edge(work, task, edges, tile.band)[element] = sum;
  }
}
