// separable.cl on a GPU. A group sums the columns of kBlock rows and their halo into local memory,
// and then those rows. Each work-item slides a window of registers along its line, so that a load
// serves kBlock sums, whatever the radius.

#define TILE_PITCH (kTileSpan + 33)  // A block's loads run on, and rows start in different banks.

// Sets `sums` to those of kBlock successive windows of the values that `load(index)` gives.
#define SLIDE(sums, weights, radius, load)                                                 \
  float window[2 * kBlock - 1];                                                            \
  _Pragma("unroll") for (int i = 0; i < kBlock; ++i) sums[i] = 0;                          \
  _Pragma("unroll") for (int i = 0; i < kBlock - 1; ++i) window[kBlock + i] = load(i);     \
  for (int first = 0; first <= 2 * radius; first += kBlock) {                              \
    _Pragma("unroll") for (int i = 0; i < kBlock - 1; ++i) window[i] = window[kBlock + i]; \
    _Pragma("unroll") for (int i = kBlock - 1; i < 2 * kBlock - 1; ++i) window[i] =        \
        load(first + i);                                                                   \
    add_taps(sums, window, weights + first, 2 * radius + 1 - first);                       \
  }

ALWAYS_INLINE void add_taps(float* sums, const float* window, global const float* weights,
                            int taps) {
  const float8 all =
      (float8)(((global const float4*)weights)[0], ((global const float4*)weights)[1]);
  const float each[kBlock] = {all.s0, all.s1, all.s2, all.s3, all.s4, all.s5, all.s6, all.s7};
#pragma unroll
  for (int tap = 0; tap < kBlock; ++tap) {
    if (tap >= taps) break;
#pragma unroll
    for (int i = 0; i < kBlock; ++i) sums[i] += each[tap] * window[tap + i];
  }
}

// `rows` says which row of the image each of the column's is. With none, they run on from `top`.
ALWAYS_INLINE void sum_column(local float* column, Work work, const struct SeparableTask* task,
                              local const int* rows, int top, int x, int type) {
  global uchar* image = locate(work, task->at.image);
  const int pitch = task->image.pitch;
  const Row first_row = {image + (long)top * pitch, type};
#define AT_ROW(i)                                                              \
  (!rows         ? load_element((Row){first_row.bytes + (i) * pitch, type}, x) \
   : rows[i] < 0 ? 0                                                           \
                 : load_element((Row){image + (long)rows[i] * pitch, type}, x))
  global const float* weights = locate(work, task->at.column_weights);
  float sums[kBlock];
  SLIDE(sums, weights, task->radius_y, AT_ROW)
#pragma unroll
  for (int i = 0; i < kBlock; ++i) column[i * TILE_PITCH] = sums[i];
}

ALWAYS_INLINE float8 sum_row(local const float* line, Work work, const struct SeparableTask* task,
                             int channels) {
#define AT_COLUMN(i) line[(i) * channels]
  global const float* weights = locate(work, task->at.row_weights);
  float sums[kBlock];
  SLIDE(sums, weights, task->radius_x, AT_COLUMN)
  return finished((float8)(sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]),
                  task->scale, task->result.type);
}

KERNEL filter_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float tile[kBlock * TILE_PITCH];
  local int rows[2 * (kMostHalo + kBlock)];
  const Work work = find_work(workspace, resident, launch, sizeof(struct SeparableTask));
  const struct SeparableTask task = *(global const struct SeparableTask*)work.task;
  const int across = divide_up(task.image.length, task.tile_elements), channels = task.channels;
  const int left = work.group % across * task.tile_elements, top = work.group / across * kBlock;
  const int elements = min(task.tile_elements, task.image.length - left),
            halo = task.radius_x * channels;
  const int first_row = top - task.radius_y, row_count = 2 * (task.radius_y + kBlock);
  for (int i = get_local_id(0); i < row_count; i += GROUP_SIZE)
    rows[i] = inside_for(first_row + i, task.height, task.border);
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool is_plain =
      task.image.type == kUint8 && first_row >= 0 && first_row + row_count <= task.height;
  for (int i = get_local_id(0); i < elements + 2 * halo; i += GROUP_SIZE) {
    const int x = element_inside_for(left - halo + i, task.image.length, channels, task.border);
    if (x < 0) {
      for (int y = 0; y < kBlock; ++y) tile[y * TILE_PITCH + i] = 0;
    } else if (is_plain) {
      sum_column(tile + i, work, &task, 0, first_row, x, kUint8);
    } else {
      sum_column(tile + i, work, &task, rows, 0, x, task.image.type);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int y = get_local_id(0) % kBlock;
  if (top + y >= task.height) return;
  const Row result = row_of(work, task.at.result, task.result, top + y);
  for (int block = get_local_id(0) / kBlock;
       block < divide_up(elements, kBlock * channels) * channels; block += GROUP_SIZE / kBlock) {
    if (channels == 1) {
      store_run(result, left / kRunLength + block,
                sum_row(tile + y * TILE_PITCH + block * kBlock, work, &task, 1));
      continue;
    }
    const int x = block / channels * kBlock * channels + block % channels;
    float8 values = sum_row(tile + y * TILE_PITCH + x, work, &task, channels);
    for (int i = x; i < min(x + kBlock * channels, elements);
         i += channels, values = values.s12345670)
      store_element(result, left + i, values.s0);
  }
}
