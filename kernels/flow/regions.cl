// The statistics of a rectangle of a flow field: mean x, mean y, mean speed, greatest speed, and
// the share of its vectors that are faster than a threshold. Sums run in a fixed order, so the
// result does not depend on timing.
//
// In field_sum_parts, a work-group sums some parts of a region. In field_finish_regions, a
// work-group joins one region's parts. A rectangle that holds no vector gets NaN.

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

// The vectors whose positions lie in a rectangle.
typedef struct {
  int2 corner;
  int width, area, parts;
} Region;

// The first vector on each axis that is at or after `pixel`.
int2 first_vector(const struct RegionsTask* task, int2 pixel) {
  const struct Blocks blocks = task->blocks;
  const int2 shift = (int2)(blocks.shift_x, blocks.shift_y),
             size = (int2)(task->width, task->height);
  const int2 from_centre = sub_sat(pixel, (int2)(blocks.width, blocks.height) / 2);
  return (clamp(from_centre, (int2)(0), size * shift) + shift - 1) / shift;
}

Region region_of(Work work, const struct RegionsTask* task, int index) {
  const bool is_filled = index < filled_rows(work, task->at.count, task->rectangles);
  const int4 given =
      is_filled ? ((global const int4*)locate(work, task->at.rectangles))[index] : (int4)(0);
  const int2 corner = first_vector(task, given.xy);
  const int2 size = max(first_vector(task, add_sat(given.xy, given.zw)) - corner, (int2)(0));
  const Region region = {corner, size.x, size.x * size.y,
                         min(divide_up(size.x * size.y, kVectorsInPart), task->most_parts)};
  return region;
}

global struct RegionPart* parts_of(Work work, const struct RegionsTask* task, int index) {
  return (global struct RegionPart*)locate(work, task->at.parts) + index * task->most_parts;
}

KERNEL field_sum_parts(global uchar* workspace, global uchar* resident, uint4 launch) {
  local struct RegionPart parts[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RegionsTask));
  const struct RegionsTask task = *(global const struct RegionsTask*)work.task;
  const int index = work.group / task.workers;
  const Region region = region_of(work, &task, index);
  const int part_size = divide_up(region.area, max(region.parts, 1));

  int part = work.group % task.workers;
  do {
    const int end = min(region.area, (part + 1) * part_size);
    struct RegionPart own = {0};
    for (int i = part * part_size + get_local_id(0); i < end; i += GROUP_SIZE) {
      const float3 value = load_value(
          work, task.at.flow, task.at.confidence, (int2)(task.flow_pitch, task.confidence_pitch),
          region.corner.x + i % region.width, region.corner.y + i / region.width);
      const float speed = sqrt(value.x * value.x + value.y * value.y);
      const struct RegionPart pixel = {value.x, value.y, speed,
                                       value.z, speed,   speed > task.speed_threshold};
      own = join(own, pixel);
    }
    join_group(parts, own);
    if (get_local_id(0) == 0) parts_of(work, &task, index)[part] = parts[0];
    part += task.workers;
  } while (part < region.parts);
}

KERNEL field_finish_regions(global uchar* workspace, global uchar* resident, uint4 launch) {
  local struct RegionPart parts[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RegionsTask));
  const struct RegionsTask task = *(global const struct RegionsTask*)work.task;
  const Region region = region_of(work, &task, work.group);

  struct RegionPart own = {0};
  for (int i = get_local_id(0); i < region.parts; i += GROUP_SIZE)
    own = join(own, parts_of(work, &task, work.group)[i]);
  join_group(parts, own);
  if (get_local_id(0) != 0) return;

  const struct RegionPart all = parts[0];
  const float area = region.area;
  global float* statistics =
      (global float*)locate(work, task.at.statistics) + work.group * task.statistics_pitch;
  vstore4((float4)(all.x / area, all.y / area, all.speed / area, area > 0 ? all.top_speed : NAN), 0,
          statistics);
  statistics[4] = all.fast / area;
  if (task.at.confidences == 0) return;
  ((global uchar*)locate(work, task.at.confidences))[work.group] =
      confidence_byte(all.confidence / max(area, 1.0f));
}
