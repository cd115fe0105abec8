// Resizing on a GPU. A work-item makes a few pixels, one above another.

// Lanes past the last channel hold anything.
ALWAYS_INLINE float4 load_pixel(Row row, int x, int channels) {
  if (channels == 1) return load_element(row, x);
  x *= channels;
  if (row.type == kUint8) return convert_float4(vload4(0, row.bytes + x));
  if (row.type == kFloat32) return vload4(0, (global const float*)row.bytes + x);
  if (row.type == kUint16) return convert_float4(vload4(0, (global const ushort*)row.bytes + x));
  return convert_float4(vload4(0, (global const short*)row.bytes + x));
}

ALWAYS_INLINE void store_bits(Row row, int x, uint bits) {
  if (row.type == kUint8) {
    row.bytes[x] = bits;
  } else if (row.type == kFloat32) {
    ((global uint*)row.bytes)[x] = bits;
  } else {
    ((global ushort*)row.bytes)[x] = bits;
  }
}

ALWAYS_INLINE void store_pixel(Row row, int x, int channels, float4 pixel) {
  const uint4 bits =
      row.type == kFloat32 ? as_uint4(pixel) : to_integers((float8)(pixel, pixel), row.type).lo;
  store_bits(row, x * channels, bits.x);
  if (channels > 1) store_bits(row, x * channels + 1, bits.y);
  if (channels > 2) store_bits(row, x * channels + 2, bits.z);
  if (channels > 3) store_bits(row, x * channels + 3, bits.w);
}

ALWAYS_INLINE float4 sum_along(Row row, int channels, struct Taps taps) {
  float4 sum = taps.first_weight * load_pixel(row, taps.first, channels);
#pragma unroll 1
  for (int x = taps.first + 1; x < taps.last; ++x)
    sum += taps.middle_weight * load_pixel(row, x, channels);
  return taps.last_weight == 0 ? sum
                               : sum + taps.last_weight * load_pixel(row, taps.last, channels);
}

ALWAYS_INLINE float8 sum_along_row(Work work, const struct ResizeTilesTask* task, int y,
                                   struct Taps across) {
  return sum_along(row_of(work, task->at.image, task->image, y), task->channels, across).xyzwxyzw;
}

ALWAYS_INLINE float4 resized_pixel(Work work, const struct ResizeTilesTask* task, int x,
                                   struct Taps across, struct Taps down) {
  const float8 first = sum_along_row(work, task, down.first, across);
  const float8 last =
      down.last_weight == 0 ? (float8)(0) : sum_along_row(work, task, down.last, across);
  if (task->rounding.is_fixed_point)
    return convert_float4(blend_in_fixed_point(first, last, down).lo);
  float8 sum = down.first_weight * first;
#pragma unroll 1
  for (int y = down.first + 1; y < down.last; ++y)
    sum += down.middle_weight * sum_along_row(work, task, y, across);
  return finish_sum(sum, last, down, task->rounding, x * task->channels).lo;
}

ALWAYS_INLINE void resize_share(Work work, const struct ResizeTilesTask* task) {
  global const struct Taps* column_taps = locate(work, task->at.column_taps);
  global const struct Taps* row_taps = locate(work, task->at.row_taps);
  const Share share = share_of(task->pixels, task->tile, item_in_task(work));
  const int x = share.left;
  const struct Taps across = column_taps[x];
  for (int y = share.top; y < share.bottom; ++y) {
    store_pixel(row_of(work, task->at.result, task->result, y), x, task->channels,
                resized_pixel(work, task, x, across, row_taps[y]));
  }
}

KERNEL image_resize_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ResizeTilesTask));
  const struct ResizeTilesTask task = *(global const struct ResizeTilesTask*)work.task;
  // Bytes are by far the commonest, and get loops that are compiled for them.
  struct ResizeTilesTask bytes = task;
  bytes.image.type = bytes.result.type = kUint8;
  if (task.image.type != kUint8 || task.result.type != kUint8) {
    resize_share(work, &task);
  } else if (task.channels == 1) {
    bytes.channels = 1;
    resize_share(work, &bytes);
  } else {
    resize_share(work, &bytes);
  }
}
