// separable.cl on a CPU. A work-item takes a block, and for each row sums the columns into a line,
// and then the line. Several vectors go together, so that their sums overlap in time.

#define STEP 32

// Their sums fit 16 bits, of which a vector holds twice as many.
ALWAYS_INLINE void sum_byte_columns(float* line, global uchar* const* rows, const ushort* weights,
                                    int radius, int x) {
#define BYTES(row, half_step) \
  convert_ushort16(*(global const uchar16*)(rows[row] + x + 16 * half_step))
  ushort16 low = weights[radius] * BYTES(radius, 0), high = weights[radius] * BYTES(radius, 1);
  for (int i = 0; i < radius; ++i) {
    low += weights[i] * (BYTES(i, 0) + BYTES(2 * radius - i, 0));
    high += weights[i] * (BYTES(i, 1) + BYTES(2 * radius - i, 1));
  }
  vstore16(convert_float16(convert_int16(low)), 0, line);
  vstore16(convert_float16(convert_int16(high)), 1, line);
}

ALWAYS_INLINE void sum_columns(float* line, global uchar* const* rows, global const float* weights,
                               int radius, int x, int type) {
  float8 sums[STEP / kRunLength] = {0, 0, 0, 0};
  for (int i = 0; i <= 2 * radius; ++i) {
#pragma unroll
    for (int run = 0; run < STEP / kRunLength; ++run)
      sums[run] += weights[i] * load_run((Row){rows[i], type}, x / kRunLength + run);
  }
#pragma unroll
  for (int run = 0; run < STEP / kRunLength; ++run) vstore8(sums[run], run, line);
}

ALWAYS_INLINE void sum_line(Row result, const float* line, const struct SeparableTask* task,
                            global const float* weights, int x) {
  const int radius = task->radius_x;
  float16 low = weights[radius] * vload16(0, line), high = weights[radius] * vload16(1, line);
  for (int i = 1; i <= radius; ++i) {
    const float *before = line - i * task->channels, *after = line + i * task->channels;
    low += weights[radius + i] * (vload16(0, before) + vload16(0, after));
    high += weights[radius + i] * (vload16(1, before) + vload16(1, after));
  }
  if (result.type == kUint8) {
    global uchar16* bytes = (global uchar16*)(result.bytes + x);
    bytes[0] = convert_uchar16(convert_int16(low * task->scale + 0.5f));
    if (x + 16 < result.length)
      bytes[1] = convert_uchar16(convert_int16(high * task->scale + 0.5f));
    return;
  }
  const float8 runs[STEP / kRunLength] = {low.lo, low.hi, high.lo, high.hi};
  for (int i = 0; i < STEP / kRunLength && x + i * kRunLength < result.length; ++i)
    store_run(result, x / kRunLength + i, finished(runs[i], task->scale, result.type));
}

KERNEL filter_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct SeparableTask));
  const struct SeparableTask task = *(global const struct SeparableTask*)work.task;
  const int length = task.image.length, radius = task.radius_y,
            halo = task.radius_x * task.channels;
  const Share share = share_of((struct Grid){length, task.height},
                               (struct Grid){kStripElements, kStripRows}, work.group);
  global const float* weights = locate(work, task.at.column_weights);
  ushort whole_weights[kMostHalo + 1];
  for (int i = 0; task.image.type == kUint8 && i <= radius; ++i) whole_weights[i] = weights[i];
  global uchar* rows[kStripRows + 2 * kMostHalo];
  for (int i = 0; i < kStripRows + 2 * radius; ++i) {
    const int y = inside_for(share.top - radius + i, task.height, task.border);
    rows[i] =
        y < 0 ? locate(work, task.at.zeros) : row_of(work, task.at.image, task.image, y).bytes;
  }
  float storage[kStripElements + 2 * (kMostHalo + STEP)] __attribute__((aligned(64)));
  const int shift = kMostHalo + STEP - share.left;  // From an element to its place there.

  for (int y = share.top; y < share.bottom; ++y) {
    for (int x = max(share.left - halo, 0) & -STEP; x < min(share.right + halo, length);
         x += STEP) {
      if (task.image.type == kUint8) {
        sum_byte_columns(storage + (x + shift), rows + (y - share.top), whole_weights, radius, x);
      } else {
        sum_columns(storage + (x + shift), rows + (y - share.top), weights, radius, x,
                    task.image.type);
      }
    }
    for (int x = share.left - halo; x < share.right + halo; ++x) {
      if (x >= 0 && x < length) x = length;
      if (x >= share.right + halo) break;
      const int inside = element_inside_for(x, length, task.channels, task.border);
      storage[x + shift] = inside < 0 ? 0 : storage[inside + shift];
    }
    for (int x = share.left; x < share.right; x += STEP)
      sum_line(row_of(work, task.at.result, task.result, y), storage + (x + shift), &task,
               locate(work, task.at.row_weights), x);
  }
}
