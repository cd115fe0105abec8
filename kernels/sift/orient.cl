// The orientations of extrema (Lowe, IJCV 2004, section 5), each of which makes a keypoint.
//
// Gradients are weighted by a Gaussian of 1.5 times the scale, and summed in 36 bins of direction,
// which are then smoothed. Each peak within 0.8 of the highest is an orientation, placed by a
// parabola. A group takes one extremum at a time.

#define DIRECTIONS 36

ALWAYS_INLINE void sum_directions(local Bin* bins, const Layer* layer, int2 centre) {
  const float sigma = 1.5f * layer->sigma, falloff = -0.5f / (sigma * sigma);
  const float unit = 0x1p32f / (STEEPEST * (2 * M_PI_F * sigma * sigma + 2));
  const int radius = convert_int_rte(4.5f * layer->sigma);
  const int2 columns = offsets_within(centre.x, radius, layer->width),
             rows = offsets_within(centre.y, radius, layer->height);
  for (int y = rows.x + own_index() / TEAM; y <= rows.y; y += GROUP_SIZE / TEAM) {
    for (int x = columns.x + own_index() % TEAM; x <= columns.y; x += TEAM * LANES) {
      const Gradient gradient = gradient_at(layer, centre.x + x, centre.y + y);
      const Real across = to_real(x + LANE_INDICES);
      float values[LANES];
      int directions[LANES];
      store_lanes(unit * gradient.length * native_exp((across * across + y * y) * falloff), values);
      const Whole direction = to_whole(gradient.degrees * (DIRECTIONS / 360.0f) + 0.5f);
      store_lanes(direction == DIRECTIONS ? (Whole)(0) : direction, directions);
      for (int i = 0; i < min(LANES, columns.y + 1 - x); ++i)
        add_to_bin(bins + directions[i], values[i]);
    }
  }
}

float bin_at(local const Bin* bins, int index) {
  return sum_of(bins[(index + DIRECTIONS) % DIRECTIONS]);
}

// Returns how many.
int find_peaks(local const float* heights, global float* angles) {
  float highest = 0;
  for (int i = 0; i < DIRECTIONS; ++i) highest = fmax(highest, heights[i]);
  int count = 0;
  for (int i = 0; i < DIRECTIONS; ++i) {
    if (heights[i] < 0.8f * highest) continue;
    const float before = heights[(i + DIRECTIONS - 1) % DIRECTIONS],
                after = heights[(i + 1) % DIRECTIONS];
    if (heights[i] <= before || heights[i] <= after) continue;
    const float peak = i + (before - after) / (before - 2 * heights[i] + after) / 2;
    const float clockwise = 360 - 360.0f / DIRECTIONS * (peak < 0 ? peak + DIRECTIONS : peak);
    angles[count++] = clockwise < 360 ? clockwise : 0;
  }
  return count;
}

ALWAYS_INLINE Keypoint extremum_at(Work work, const struct KeypointsTask* task, int index) {
  return ((global const Keypoint*)locate(
      work, task->at.extrema))[((global const int*)locate(work, task->at.order))[index]];
}

KERNEL sift_orient(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Bin bins[DIRECTIONS];
  local float heights[DIRECTIONS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct KeypointsTask));
  const struct KeypointsTask task = *(global const struct KeypointsTask*)work.task;
  const int count = filled_rows(work, task.at.extremum_count, task.extremum_capacity);
  global const ulong* keys = locate(work, task.at.keys);

  int index = work.group;
  do {
    clear_bins(bins, DIRECTIONS);
    if (index < count && (index == 0 || keys[index] != keys[index - 1])) {
      const Keypoint extremum = extremum_at(work, &task, index);
      const Layer layer = layer_of(work, &task, extremum);
      sum_directions(bins, &layer, convert_int2(extremum.pixel));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = own_index(); i < DIRECTIONS; i += GROUP_SIZE) {
      heights[i] = bin_at(bins, i - 2) + bin_at(bins, i + 2) +
                   4 * (bin_at(bins, i - 1) + bin_at(bins, i + 1)) + 6 * bin_at(bins, i);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own_index() == 0 && index < count) {
      ((global int*)locate(work, task.at.angle_counts))[index] = find_peaks(
          heights, (global float*)locate(work, task.at.angles) + (size_t)index * kMostAngles);
    }
    index += task.workers;
  } while (index < count);
}

KERNEL sift_list_keypoints(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct KeypointsTask));
  const struct KeypointsTask task = *(global const struct KeypointsTask*)work.task;
  const int wanted = filled_rows(work, task.at.total, task.most),
            count = min(wanted, task.capacity);
  const int extrema = filled_rows(work, task.at.extremum_count, task.extremum_capacity);
  for (int index = item_in_task(work); index < extrema; index += task.workers * GROUP_SIZE) {
    Keypoint keypoint = extremum_at(work, &task, index);
    const int first = ((global const int*)locate(work, task.at.starts))[index];
    const int angles = ((global const int*)locate(work, task.at.angle_counts))[index];
    for (int i = 0; i < min(angles, count - first); ++i) {
      keypoint.angle =
          ((global const float*)locate(work, task.at.angles))[(size_t)index * kMostAngles + i];
      ((global Keypoint*)locate(work, task.at.keypoints))[first + i] = keypoint;
    }
  }
  if (item_in_task(work) != 0) return;
  *(global int*)locate(work, task.at.wanted) = wanted;
  *(global int*)locate(work, task.at.count) = count;
}
