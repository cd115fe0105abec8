// A pyramid layer: a Gaussian blur (reflect-101 border), then a bilinear resize. Both are
// separable, so each axis takes one filter, evaluated only where the layer samples: the blur's
// weights, blended with themselves one tap later.
//
// flow_shrink_rows goes first. One work-item makes four neighbouring floats of a row.
// flow_shrink_columns follows. One work-item makes ROWS pixels of a column.
//
// Values: PIXEL4 (four source pixels), ROWS.

KERNEL flow_shrink_rows(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkTask));
  const struct ShrinkTask task = *(global const struct ShrinkTask*)work.task;
  const int quads = divide_up(task.width, 4);
  const int y = item_in_task(work) / quads;
  const int quad = item_in_task(work) % quads;
  if (y >= task.height) return;

  global const PIXEL4* source = (global const PIXEL4*)locate(work, task.at.source) + quad;
  global const float* weights = locate(work, task.at.weights);
  const Between row = sample_at(task.sampling, y);
  float4 sum = 0;
  float earlier_weight = 0;
#pragma unroll 4
  for (int tap = 0; tap < 2 * task.radius + 2; ++tap) {
    const int source_y = reflect_101(row.before - task.radius + tap, task.sampling.source_size);
    const float weight = weights[tap];
    sum += mix(weight, earlier_weight, row.fraction) *
           convert_float4(source[source_y * task.source_pitch]);
    earlier_weight = weight;
  }
  ((global float4*)locate(work, task.at.target))[y * task.target_pitch + quad] = sum;
}

KERNEL flow_shrink_columns(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkTask));
  const struct ShrinkTask task = *(global const struct ShrinkTask*)work.task;
  const int top = item_in_task(work) / task.width * ROWS;
  const int x = item_in_task(work) % task.width;
  if (top >= task.height) return;

  global const float* source = locate(work, task.at.source);
  global const float* weights = locate(work, task.at.weights);
  const Between column = sample_at(task.sampling, x);
  float sums[ROWS] = {0};
  float earlier_weight = 0;
#pragma unroll 2
  for (int tap = 0; tap < 2 * task.radius + 2; ++tap) {
    const int source_x = reflect_101(column.before - task.radius + tap, task.sampling.source_size);
    const float weight = weights[tap];
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      sums[i] += mix(weight, earlier_weight, column.fraction) *
                 source[min(top + i, task.height - 1) * task.source_pitch + source_x];
    }
    earlier_weight = weight;
  }
  global float* target = locate(work, task.at.target);
#pragma unroll
  for (int i = 0; i < ROWS; ++i) {
    if (top + i < task.height) target[(top + i) * task.target_pitch + x] = sums[i];
  }
}
