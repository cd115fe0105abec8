// Shrinks a uint8 image to a layer, as OpenCV's resize does with INTER_LINEAR_EXACT. Pixel x lies
// at (x + 1/2) * image / layer - 1/2, rounded half to even to a 256th of a pixel. The bilinear sum
// is exact, and rounded half up. One work-item makes kShrinkColumns x kShrinkRows pixels, and may
// write whole words past the layer's right edge.

// In 256ths. A layer is never larger than the image, so no position is negative.
int position_of(int index, long ratio, int size) {
  // This many bits drop the ratio's own error, and still tell a tie from its neighbours.
  const int kept = 18;
  const long fine =
      ((2 * index + 1) * ratio + (1L << (kRatioBits - kept - 1))) >> (kRatioBits - kept);
  const int rounded = (fine + (1 << (kept - 1)) - 1 + ((fine >> kept) & 1)) >> kept;
  return min(rounded - 128, (size - 1) << 8);
}

int4 blend(int4 first, int4 second, int4 position) {
  return (first << 8) + (second - first) * (position & 255);
}

int4 pixels_at(global const uchar* row, int4 x) {
  return (int4)(row[x.s0], row[x.s1], row[x.s2], row[x.s3]);
}

// The pixel after a row's last has no weight.
int4 blend_across(global const uchar* row, int4 x) {
  return blend(pixels_at(row, x >> 8), pixels_at(row + 1, x >> 8), x);
}

KERNEL image_shrink(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkTask));
  const struct ShrinkTask task = *(global const struct ShrinkTask*)work.task;
  const int across = divide_up(task.width, kShrinkColumns);
  const int left = item_in_task(work) % across * kShrinkColumns;
  const int top = item_in_task(work) / across * kShrinkRows;
  global const uchar* image = locate(work, task.at.image);
  global uchar* layer = locate(work, task.at.layer);

  int columns[kShrinkColumns];
  for (int i = 0; i < kShrinkColumns; ++i)
    columns[i] = position_of(min(left + i, task.width - 1), task.ratio_x, task.image_width);
  const int4 x = vload4(0, columns);
  for (int row = top; row < min(top + kShrinkRows, task.rows); ++row) {
    const int y = position_of(task.top + row, task.ratio_y, task.image_height);
    const int4 sum = blend(blend_across(image + (y >> 8) * task.image_pitch, x),
                           blend_across(image + ((y + 255) >> 8) * task.image_pitch, x), (int4)(y));
    *(global uchar4*)(layer + row * task.pitch + left) = convert_uchar4((sum + 32768) >> 16);
  }
}
