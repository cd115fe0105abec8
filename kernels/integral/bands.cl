// An integral image: table(X, Y) is the sum of the pixels, or their squares, with x < X and y < Y,
// for each channel. SUM is uint or long for integer images, so sums are exact (uint ones modulo
// 2^32) and are rounded once, when stored. It is double for float images.
//
// The image is cut into bands of BAND_ROWS rows, so that the large table is written only once:
//   integral_sum_bands    sums each column of each band; one work-item makes one such sum.
//   integral_scan_bands   turns those into the sums of all rows above; one work-item, one column.
//   integral_write_bands  scans a band down and across; one work-group, one channel of one band.
//
// Values: PIXEL, SUM, WIDEST_FLOAT, BAND_ROWS (which divides GROUP_SIZE).

// Work-items next to each other take different rows, which this pitch puts in different banks.
#define PITCH (GROUP_SIZE + 1)
#define SEGMENTS (GROUP_SIZE / BAND_ROWS)

// What element `element` of row `y` adds. Rows past the last add nothing.
SUM term_at(Work work, const struct IntegralTask* task, int element, int y) {
  global const PIXEL* image = locate(work, task->at.image);
  const SUM pixel = image[(size_t)min(y, task->height - 1) * task->image_pitch + element];
  return y >= task->height ? 0 : task->squared ? pixel * pixel : pixel;
}

void store_sum(Work work, const struct IntegralTask* task, int element, int y, SUM sum) {
  global void* table = locate(work, task->at.table);
  const size_t index = (size_t)y * task->table_pitch + element;
  if (task->store == kStoreInt32) ((global uint*)table)[index] = sum;
  if (task->store == kStoreInt64) ((global long*)table)[index] = sum;
  if (task->store == kStoreFloat32) ((global float*)table)[index] = sum;
  if (task->store == kStoreFloat64) ((global WIDEST_FLOAT*)table)[index] = sum;
}

KERNEL integral_sum_bands(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct IntegralTask));
  const struct IntegralTask task = *(global const struct IntegralTask*)work.task;
  const int elements = task.width * task.channels;
  const int index = item_in_task(work);
  const int top = index / elements * BAND_ROWS;
  if (top >= task.height) return;

  SUM sum = 0;
#pragma unroll
  for (int i = 0; i < BAND_ROWS; ++i) sum += term_at(work, &task, index % elements, top + i);
  ((global SUM*)locate(work, task.at.band_sums))[index] = sum;
}

KERNEL integral_scan_bands(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct IntegralTask));
  const struct IntegralTask task = *(global const struct IntegralTask*)work.task;
  const int elements = task.width * task.channels;
  const int bands = divide_up(task.height, BAND_ROWS);
  if (item_in_task(work) >= elements) return;

  global SUM* column = (global SUM*)locate(work, task.at.band_sums) + item_in_task(work);
  SUM above = 0;
  // Loading several sums before storing any lets their latencies overlap.
  for (int first = 0; first < bands; first += 16) {
    SUM sums[16];
#pragma unroll
    for (int i = 0; i < 16; ++i) sums[i] = column[min(first + i, bands - 1) * elements];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      if (first + i < bands) column[(first + i) * elements] = above;
      above += sums[i];
    }
  }
}

KERNEL integral_write_bands(global uchar* workspace, global uchar* resident, uint4 launch) {
  local SUM tile[BAND_ROWS * PITCH];
  local SUM segment_sums[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct IntegralTask));
  const struct IntegralTask task = *(global const struct IntegralTask*)work.task;
  const int channel = work.group % task.channels;
  const int band = work.group / task.channels;
  const int top = band * BAND_ROWS;
  const int rows = min(BAND_ROWS, task.height - top);
  const int lane = get_local_id(0);
  global const SUM* above =
      (global const SUM*)locate(work, task.at.band_sums) + band * task.width * task.channels;

  // Across the tile, this work-item scans one segment of one row.
  const int own_row = lane % BAND_ROWS, own_segment = lane / BAND_ROWS;
  local SUM* segment = tile + own_row * PITCH + own_segment * BAND_ROWS;
  SUM left_of_tile = 0;

  for (int left = 0; left <= task.width; left += GROUP_SIZE) {
    // Table column x ends with image column x - 1.
    const int x = left + lane;
    const int element = (clamp(x, 1, task.width) - 1) * task.channels + channel;
    SUM down = above[element];
#pragma unroll
    for (int i = 0; i < BAND_ROWS; ++i) {
      down += term_at(work, &task, element, top + i);
      tile[i * PITCH + lane] = x == 0 ? 0 : down;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    SUM across = 0;
#pragma unroll
    for (int i = 0; i < BAND_ROWS; ++i) across += segment[i];
    segment_sums[lane] = across;
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int i = 0; i < SEGMENTS; ++i) {
      if (i == own_segment) across = left_of_tile;
      left_of_tile += segment_sums[i * BAND_ROWS + own_row];
    }
#pragma unroll
    for (int i = 0; i < BAND_ROWS; ++i) {
      across += segment[i];
      segment[i] = across;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (x <= task.width) {
      if (band == 0) store_sum(work, &task, x * task.channels + channel, 0, 0);
      for (int i = 0; i < rows; ++i) {
        store_sum(work, &task, x * task.channels + channel, top + i + 1, tile[i * PITCH + lane]);
      }
    }
  }
}
