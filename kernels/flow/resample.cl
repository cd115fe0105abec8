// A flow field averaged over square cells, or sampled bilinearly at points, in the type asked for.
// Cells at the right and bottom average what they hold. int16 counts 1/32 pixel, rounds to even and
// saturates, with NaN as 0. One work-item makes one result.

float3 value_at(Work work, const struct ResampleTask* task, int x, int y) {
  return load_value(work, task->at.flow, task->at.confidence,
                    (int2)(task->flow_pitch, task->confidence_pitch), x, y);
}

float3 cell_mean(Work work, const struct ResampleTask* task, int2 cell) {
  const int2 begin = cell * task->cell_size;
  const int2 end = min(begin + task->cell_size, (int2)(task->width, task->height));
  float3 sum = 0;
  for (int y = begin.y; y < end.y; ++y) {
    float3 row_sum = 0;
#pragma unroll 4
    for (int x = begin.x; x < end.x; ++x) row_sum += value_at(work, task, x, y);
    sum += row_sum;
  }
  return sum / (float)((end.x - begin.x) * (end.y - begin.y));
}

// A point on a pixel reads nothing else, so it gets that pixel's value whatever its neighbours are.
float3 sample(Work work, const struct ResampleTask* task, float2 point) {
  const int2 before = convert_int2(point), after = convert_int2_rtp(point);
  const float2 fraction = point - convert_float2(before);
  return mix(mix(value_at(work, task, before.x, before.y), value_at(work, task, after.x, before.y),
                 fraction.x),
             mix(value_at(work, task, before.x, after.y), value_at(work, task, after.x, after.y),
                 fraction.x),
             fraction.y);
}

// The value at one of the task's points. Beyond the field's edge, the edge's value holds.
float3 value_of_point(Work work, const struct ResampleTask* task, int index) {
  const int2 bits = ((global const int4*)locate(work, task->at.points))[index].xy;
  const float2 point = task->has_whole_points ? convert_float2(bits) : as_float2(bits);
  if (!all(isfinite(point))) return (float3)(NAN, NAN, 0);
  const struct Blocks blocks = task->blocks;
  const float2 in_field = (point - (float2)(blocks.width - 1, blocks.height - 1) / 2) /
                          (float2)(blocks.shift_x, blocks.shift_y);
  return sample(work, task,
                clamp(in_field, (float2)(0), (float2)(task->width - 1, task->height - 1)));
}

KERNEL field_resample(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ResampleTask));
  const struct ResampleTask task = *(global const struct ResampleTask*)work.task;
  const int2 at = (int2)(item_in_task(work) % task.columns, item_in_task(work) / task.columns);
  if (at.y >= filled_rows(work, task.at.count, task.rows)) return;

  const float3 value =
      task.at.points != 0 ? value_of_point(work, &task, at.y) : cell_mean(work, &task, at);
  global void* vectors = locate(work, task.at.vectors);
  const int index = at.y * task.vectors_pitch + at.x;
  if (task.vector_type == kVectorsFloat32) ((global float2*)vectors)[index] = value.xy;
  if (task.vector_type == kVectorsFloat16) vstore_half2_rte(value.xy, index, (global half*)vectors);
  if (task.vector_type == kVectorsInt16) {
    ((global short2*)vectors)[index] =
        convert_short2_sat_rte(isnan(value.xy) ? (float2)(0) : 32 * value.xy);
  }
  if (task.at.confidences == 0) return;
  ((global uchar*)locate(work, task.at.confidences))[at.y * task.confidences_pitch + at.x] =
      confidence_byte(value.z);
}
