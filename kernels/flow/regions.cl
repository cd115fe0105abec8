// The statistics of a rectangle of a flow field: mean x, mean y, mean speed, greatest speed, and
// the share of its vectors that are faster than a threshold. Sums run in a fixed order, so the
// result does not depend on timing.
//
// In field_sum_parts, a work-group sums one part of a region. In field_finish_regions, a work-group
// joins one region's parts.

struct RegionPart join(struct RegionPart a, struct RegionPart b) {
  const struct RegionPart joined = {a.x + b.x,
                                    a.y + b.y,
                                    a.speed + b.speed,
                                    a.confidence + b.confidence,
                                    fmax(a.top_speed, b.top_speed),
                                    a.fast + b.fast};
  return joined;
}

// Leaves the whole group's join in parts[0].
void join_group(local struct RegionPart* parts, struct RegionPart own) {
  const int lane = get_local_id(0);
  parts[lane] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_size = GROUP_SIZE / 2; half_size > 0; half_size /= 2) {
    if (lane < half_size) parts[lane] = join(parts[lane], parts[lane + half_size]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

KERNEL field_sum_parts(global uchar* workspace, global uchar* resident, uint4 launch) {
  local struct RegionPart parts[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RegionTask));
  const struct RegionTask task = *(global const struct RegionTask*)work.task;
  const int area = task.width * task.height;
  const int part_size = divide_up(area, task.parts);
  const int end = min(area, (work.group + 1) * part_size);

  struct RegionPart own = {0};
  for (int i = work.group * part_size + get_local_id(0); i < end; i += GROUP_SIZE) {
    const float3 value =
        load_value(work, task.at.flow, task.at.confidence,
                   (int2)(task.flow_pitch, task.confidence_pitch), i % task.width, i / task.width);
    const float speed = sqrt(value.x * value.x + value.y * value.y);
    const struct RegionPart pixel = {value.x, value.y, speed,
                                     value.z, speed,   speed > task.speed_threshold};
    own = join(own, pixel);
  }
  join_group(parts, own);
  if (get_local_id(0) == 0)
    ((global struct RegionPart*)locate(work, task.at.parts))[work.group] = parts[0];
}

KERNEL field_finish_regions(global uchar* workspace, global uchar* resident, uint4 launch) {
  local struct RegionPart parts[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RegionTask));
  const struct RegionTask task = *(global const struct RegionTask*)work.task;
  global const struct RegionPart* summed = locate(work, task.at.parts);

  struct RegionPart own = {0};
  for (int i = get_local_id(0); i < task.parts; i += GROUP_SIZE) own = join(own, summed[i]);
  join_group(parts, own);
  if (get_local_id(0) != 0) return;

  const struct RegionPart all = parts[0];
  const float area = task.width * task.height;
  global float* statistics = locate(work, task.at.statistics);
  vstore4((float4)(all.x / area, all.y / area, all.speed / area, all.top_speed), 0, statistics);
  statistics[4] = all.fast / area;
  if (task.at.mean_confidence == 0) return;
  *(global uchar*)locate(work, task.at.mean_confidence) = confidence_byte(all.confidence / area);
}
