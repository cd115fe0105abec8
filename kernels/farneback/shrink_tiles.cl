// A pyramid layer, for GPUs: a Gaussian blur and a bilinear resize, as one filter on each axis that
// is evaluated only where the layer samples.
//
// flow_shrink_rows_tiles goes first. One work-item makes four neighbouring floats of `rows` rows.
// flow_shrink_columns_tiles follows. One work-item makes one float of `rows` rows.
//
// Values: PIXEL4 (four source pixels), MAX_ROWS.

KERNEL flow_shrink_rows_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkLayerTask));
  const struct ShrinkLayerTask task = *(global const struct ShrinkLayerTask*)work.task;
  const int quads = divide_up(task.width, 4);
  const int top = item_in_task(work) / quads * task.rows;
  const int quad = item_in_task(work) % quads;
  global const PIXEL4* source = (global const PIXEL4*)locate(work, task.at.source) + quad;
  global const float* weights = locate(work, task.at.weights);
  global float4* target = (global float4*)locate(work, task.at.target) + quad;

  for (int y = top; y < min(top + task.rows, task.height); ++y) {
    const Between row = sample_at(task.sampling, y);
    float4 sum = 0;
#pragma unroll 2
    for (int first = 0; first < task.taps; first += 4) {
#pragma unroll
      for (int tap = first; tap < first + 4; ++tap) {
        sum += tap_weight(weights, row, tap) *
               convert_float4(source[tap_at(&task, row, tap) * task.source_pitch]);
      }
    }
    target[y * task.target_pitch] = sum;
  }
}

KERNEL flow_shrink_columns_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkLayerTask));
  const struct ShrinkLayerTask task = *(global const struct ShrinkLayerTask*)work.task;
  const int top = item_in_task(work) / task.width * task.rows;
  const int x = item_in_task(work) % task.width;
  const int rows = min(task.rows, task.height - top);
  if (rows <= 0) return;

  global const float* source =
      (global const float*)locate(work, task.at.source) + top * task.source_pitch;
  global const float* weights = locate(work, task.at.weights);
  const Between column = sample_at(task.sampling, x);
  float sums[MAX_ROWS] = {0};
  for (int first = 0; first < task.taps; first += 4) {
#pragma unroll
    for (int tap = first; tap < first + 4; ++tap) {
      const float weight = tap_weight(weights, column, tap);
      global const float* pixel = source + tap_at(&task, column, tap);
#pragma unroll
      for (int i = 0; i < MAX_ROWS; ++i)
        sums[i] += weight * (i < rows ? pixel[i * task.source_pitch] : 0);
    }
  }
  global float* target = (global float*)locate(work, task.at.target) + top * task.target_pitch + x;
#pragma unroll
  for (int i = 0; i < MAX_ROWS; ++i) {
    if (i < rows) target[i * task.target_pitch] = sums[i];
  }
}
