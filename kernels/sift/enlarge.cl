// The image as floats, and unless the task says otherwise, doubled linearly. Pixel x then lies at
// x / 2 in the image or, as OpenCV has it by default, a quarter of a pixel before that. Beyond the
// edge, the edge's value holds. A work-item makes runs of kRunPixels, which on a CPU fill a row.

ALWAYS_INLINE float8 pixels_from(Work work, const struct EnlargeTask* task, int first, int y) {
  const size_t row = (size_t)clamp(y, 0, task->image_height - 1) * task->image_pitch;
  global const uchar* bytes = (global const uchar*)locate(work, task->at.image) + row;
  global const float* floats = (global const float*)locate(work, task->at.image) + row;
  if (first >= 0 && first + 8 <= task->image_width)
    return task->is_float ? vload8(0, floats + first) : convert_float8(vload8(0, bytes + first));
  float pixels[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int x = clamp(first + i, 0, task->image_width - 1);
    pixels[i] = task->is_float ? floats[x] : bytes[x];
  }
  return vload8(0, pixels);
}

ALWAYS_INLINE float8 enlarged_run(Work work, const struct EnlargeTask* task, int x, int y) {
  if (task->upscale == kUpscaleNone) return pixels_from(work, task, x, y);
  // The weights of the pixel before an even position, and of that after an odd one.
  const float2 shares = task->upscale == kUpscalePrecise ? (float2)(0, 0.5f) : (float2)(0.25f);
  const float8 own_row = pixels_from(work, task, x / 2 - 1, y / 2);
  const float8 other_row = pixels_from(work, task, x / 2 - 1, y / 2 + (y % 2 ? 1 : -1));
  const float8 row = own_row + (other_row - own_row) * (y % 2 ? shares.y : shares.x);
  return row.s11223344 + (row.s02132435 - row.s11223344) * (float8)(shares, shares, shares, shares);
}

KERNEL sift_enlarge(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct EnlargeTask));
  const struct EnlargeTask task = *(global const struct EnlargeTask*)work.task;
  const int3 runs = own_runs(work, divide_up(task.width, kRunPixels));
  if (runs.z >= task.height) return;
  global float8* row =
      (global float8*)((global float*)locate(work, task.at.enlarged) + (size_t)runs.z * task.pitch);
  for (int run = runs.x; run < runs.y; ++run)
    row[run] = enlarged_run(work, &task, run * kRunPixels, runs.z);
}
