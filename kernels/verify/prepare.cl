// A pair's matches as the planes of tasks.inc. One group takes a pair, except to tally.
//
// For weigh.cl, a hash table counts the matches that share each point. Which match stands for a
// point there depends on timing, but the counts do not.

ALWAYS_INLINE float2 point_of(Work work, Address points, Address rows, int pitch, int index) {
  const int row = rows ? ((global const int*)locate(work, rows))[index] : index;
  return vload2(0, (global const float*)locate(work, points) + (size_t)row * pitch) +
         0.0f;  // No -0.
}

ALWAYS_INLINE float4 given_match(Work work, const struct PrepareTask* task, int index) {
  return (float4)(point_of(work, task->at.first, task->at.first_rows, task->first_pitch, index),
                  point_of(work, task->at.second, task->at.second_rows, task->second_pitch, index));
}

// The slot of a match's point in one image, which gets one if it has none. `x` is that image's
// plane.
ALWAYS_INLINE int slot_of(global int* slots, int slot_count, global const float* x, int pitch,
                          int index) {
  const uint2 point = as_uint2((float2)(x[index], x[pitch + index]));
  for (int slot = random_below(slot_count, point.x, point.y);;
       slot = slot + 1 < slot_count ? slot + 1 : 0) {
    const int holder = atomic_cmpxchg(slots + 2 * slot, -1, index);
    if (holder < 0 || all(as_uint2((float2)(x[holder], x[pitch + holder])) == point)) return slot;
  }
}

KERNEL verify_prepare(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float table[4 * SUM_PITCH];
  local int first_fault;
  const Work work = find_work(workspace, resident, launch, sizeof(struct PrepareTask));
  const struct PrepareTask task = *(global const struct PrepareTask*)work.task;
  const int count = filled_rows(work, task.at.count, task.capacity), pitch = task.plane_pitch;
  global float* planes = locate(work, task.at.planes);
  global int* slots = locate(work, task.at.slots);
  if (own_index() == 0) first_fault = INT_MAX;
  for (int i = own_index(); i < 4 * count; i += GROUP_SIZE) vstore2((int2)(-1, 0), i, slots);
  barrier(CLK_LOCAL_MEM_FENCE);

  float sums[4] = {0, 0, 0, 0};
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const float4 match = given_match(work, &task, i);
    if (!all(fabs(match) <= MOST_COORDINATE)) atomic_min(&first_fault, i);
    vstore4(vload4(0, sums) + match, 0, sums);
    if (!task.at.points) continue;
    ((global float4*)locate(work, task.at.points))[i] = match;
    ((global float4*)locate(work, task.at.other_points))[i] = match.zwxy;
  }
  sum_group(table, sums, 4);
  const float4 centres = vload4(0, sums) / max(count, 1);

  float distances[2] = {0, 0};
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const float4 match = given_match(work, &task, i) - centres;
    distances[0] += fast_length(match.xy), distances[1] += fast_length(match.zw);
  }
  sum_group(table, distances, 2);
  const float2 scales = count / fmax(vload2(0, distances), (float2)(1e-20f));

  for (int i = own_index(); i < count + LANES; i += GROUP_SIZE) {
    const float4 match =
        i < count ? (given_match(work, &task, i) - centres) * scales.xxyy : (float4)(0);
    planes[i] = match.x, planes[pitch + i] = match.y, planes[2 * pitch + i] = match.z,
    planes[3 * pitch + i] = match.w, planes[4 * pitch + i] = 0;
  }
  if (own_index() != 0) return;
  const struct Survey survey = {
      {centres.x, centres.y, centres.z, centres.w}, {scales.x, scales.y}, 0, count, first_fault};
  *(global struct Survey*)locate(work, task.at.survey) = survey;
}

KERNEL verify_tally(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct PrepareTask));
  const struct PrepareTask task = *(global const struct PrepareTask*)work.task;
  const int count = filled_rows(work, task.at.count, task.capacity), side = work.group % 2;
  global const float* x =
      (global const float*)locate(work, task.at.planes) + 2 * side * task.plane_pitch;
  global int* slots = (global int*)locate(work, task.at.slots) + 4 * side * count;
  for (int i = work.group / 2 * GROUP_SIZE + own_index(); i < count;
       i += task.workers * GROUP_SIZE) {
    const int slot = slot_of(slots, 2 * count, x, task.plane_pitch, i);
    atomic_inc(slots + 2 * slot + 1);
    ((global int*)locate(work, task.at.own_slots))[2 * i + side] = 2 * side * count + slot;
  }
}
