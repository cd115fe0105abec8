// A pyramid layer, for CPUs: a Gaussian blur and a bilinear resize, as one filter on each axis that
// is evaluated only where the layer samples. flow_shrink_rows_strips goes first, and then
// flow_shrink_columns_strips. One work-item makes `rows` whole rows.
//
// Values: PIXEL, PIXEL4 (four of them).

KERNEL flow_shrink_rows_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkLayerTask));
  const struct ShrinkLayerTask task = *(global const struct ShrinkLayerTask*)work.task;
  global const PIXEL4* source = locate(work, task.at.source);
  global const float* weights = locate(work, task.at.weights);
  const int quads = divide_up(task.width, 4);

  for (int y = work.group * task.rows; y < min((work.group + 1) * task.rows, task.height); ++y) {
    global float4* target = (global float4*)locate(work, task.at.target) + y * task.target_pitch;
    const Between row = sample_at(task.sampling, y);
    for (int first = 0; first < task.taps; first += 4) {
      global const PIXEL4* lines[4];
      float line_weights[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        lines[i] = source + tap_at(&task, row, first + i) * task.source_pitch;
        line_weights[i] = tap_weight(weights, row, first + i);
      }
      // Pairs fill a vector. An odd last quad is done alone, since the row ends with it.
      for (int quad = 0; quad + 1 < quads; quad += 2) {
        float8 sum = first == 0 ? (float8)(0) : vload8(0, (global float*)(target + quad));
#pragma unroll
        for (int i = 0; i < 4; ++i)
          sum +=
              line_weights[i] * convert_float8(vload8(0, (global const PIXEL*)(lines[i] + quad)));
        vstore8(sum, 0, (global float*)(target + quad));
      }
      if (quads % 2 == 0) continue;
      float4 last = first == 0 ? (float4)(0) : target[quads - 1];
      for (int i = 0; i < 4; ++i) last += line_weights[i] * convert_float4(lines[i][quads - 1]);
      target[quads - 1] = last;
    }
  }
}

// Filters four rows at once, since they share the weights.
float4 filter_rows(const struct ShrinkLayerTask* task, global const float* const* lines,
                   global const float* weights, Between column) {
  const int start = column.before - task->radius;
  if (start < 0 || start + task->taps > task->sampling.source_size) {
    float4 sums = 0;
    for (int tap = 0; tap < task->taps; ++tap) {
      const int x = tap_at(task, column, tap);
      sums += tap_weight(weights, column, tap) *
              (float4)(lines[0][x], lines[1][x], lines[2][x], lines[3][x]);
    }
    return sums;
  }
  float4 parts[4] = {(float4)(0), (float4)(0), (float4)(0), (float4)(0)};
  for (int tap = 0; tap < task->taps; tap += 4) {
    const float4 later = vload4(0, weights + tap + 1);
    const float4 blended = later + column.fraction * (vload4(0, weights + tap) - later);
#pragma unroll
    for (int i = 0; i < 4; ++i) parts[i] += blended * vload4(0, lines[i] + start + tap);
  }
  const float16 all = (float16)(parts[0], parts[1], parts[2], parts[3]);
  const float8 pairs = all.even + all.odd;
  return pairs.even + pairs.odd;
}

KERNEL flow_shrink_columns_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ShrinkLayerTask));
  const struct ShrinkLayerTask task = *(global const struct ShrinkLayerTask*)work.task;
  global const float* weights = locate(work, task.at.weights);
  const int end = min((work.group + 1) * task.rows, task.height);

  for (int top = work.group * task.rows; top < end; top += 4) {
    global const float* sources[4];
    global float* targets[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int y = min(top + i, end - 1);
      sources[i] = (global const float*)locate(work, task.at.source) + y * task.source_pitch;
      targets[i] = (global float*)locate(work, task.at.target) + y * task.target_pitch;
    }
    for (int x = 0; x < task.width; ++x) {
      const float4 sums = filter_rows(&task, sources, weights, sample_at(task.sampling, x));
      targets[0][x] = sums.x;
      targets[1][x] = sums.y;
      targets[2][x] = sums.z;
      targets[3][x] = sums.w;
    }
  }
}
