// The matches' weights. One group takes a pair.
//
// Many keypoints that match one point are worth one between them, so a match's weight is 1 over the
// number that share its first point or its second, whichever is more.
//
// Where the model must be the whole scene's, a crowd of matches is also worth no more than the
// usual number in that much of the image. So a small object does not win by having the most detail.

#define CROWD_PITCH (kCrowdCells + 2)

// In the second image, with a spare cell on each side.
ALWAYS_INLINE int cell_of(Work work, const struct PrepareTask* task, int index) {
  const float2 point = given_match(work, task, index).zw;
  const int2 cell =
      clamp(convert_int2(point / task->crowd_cell), (int2)(0), (int2)(kCrowdCells - 1)) + 1;
  return cell.y * CROWD_PITCH + cell.x;
}

ALWAYS_INLINE float crowd_at(local const int* cells, int cell) {
  int crowd = 0;
  for (int i = 0; i < 9; ++i) crowd += cells[cell + (i / 3 - 1) * CROWD_PITCH + i % 3 - 1];
  return crowd;
}

// Counts `count` matches into the cells, and returns the crowd that is usual by area. The whole
// group calls it.
ALWAYS_INLINE float usual_crowd(local int* cells, local float* table, Work work,
                                const struct PrepareTask* task, int count) {
  for (int i = own_index(); i < CROWD_PITCH * CROWD_PITCH; i += GROUP_SIZE) cells[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = own_index(); i < count; i += GROUP_SIZE) atomic_inc(cells + cell_of(work, task, i));
  barrier(CLK_LOCAL_MEM_FENCE);
  float sums[2] = {0, 0};
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const float area = 1 / crowd_at(cells, cell_of(work, task, i));
    sums[0] += area, sums[1] += area * area;
  }
  sum_group(table, sums, 2);
  return sums[0] / sums[1];
}

KERNEL verify_weigh(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float table[2 * SUM_PITCH];
  local int cells[CROWD_PITCH * CROWD_PITCH];
  const Work work = find_work(workspace, resident, launch, sizeof(struct PrepareTask));
  const struct PrepareTask task = *(global const struct PrepareTask*)work.task;
  const int count = filled_rows(work, task.at.count, task.capacity);
  const bool minds_crowds = task.crowd_cell > 0;
  const float usual = usual_crowd(cells, table, work, &task, minds_crowds ? count : 0);
  global const int2* restrict slots = locate(work, task.at.slots);
  global const int2* restrict own = locate(work, task.at.own_slots);
  global float* restrict weights =
      (global float*)locate(work, task.at.planes) + 4 * task.plane_pitch;
  float sum[1] = {0};
#pragma unroll 4
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const float share =
        minds_crowds ? fmin(usual / crowd_at(cells, cell_of(work, &task, i)), 1.0f) : 1;
    sum[0] += weights[i] = share / max(slots[own[i].x].y, slots[own[i].y].y);
  }
  sum_group(table, sum, 1);
  if (own_index() == 0) ((global struct Survey*)locate(work, task.at.survey))->weight = sum[0];
}
