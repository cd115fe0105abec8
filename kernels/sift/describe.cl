// SIFT's descriptors (Lowe, IJCV 2004, section 6): 4 x 4 cells of 8 directions, turned to the
// keypoint's angle, with each cell three times its scale across.
//
// Each gradient is weighted by a Gaussian of two cells, and shared trilinearly among eight bins.
// The row is normalised, clipped at 0.2, normalised to 512 and rounded to bytes. RootSIFT is 512
// times the root of each byte's share of their sum. A group takes one keypoint at a time.

#define CELLS 4
#define CELL_DIRECTIONS 8
#define LENGTH (CELLS * CELLS * CELL_DIRECTIONS)
// With a spare cell on each side and a spare direction, no share needs a test.
#define CELL_BINS (CELL_DIRECTIONS + 1)
#define ROW_BINS ((CELLS + 2) * CELL_BINS)
#define REACH (CELLS / 2 + 0.5f)  // In cells, from the centre.

// Narrows an interval of x to where |slope x + offset| < REACH, or a little more.
float2 within_reach(float2 interval, float slope, float offset) {
  if (fabs(slope) < 1e-9f) return interval;
  const float middle = native_divide(-offset, slope),
              half_width = native_divide(REACH, fabs(slope));
  return (float2)(fmax(interval.x, middle - half_width - 0.5f),
                  fmin(interval.y, middle + half_width + 0.5f));
}

// Each of the three counts bins from the first spare one. A lane that is not inside adds nothing.
ALWAYS_INLINE void share_gradients(local Bin* bins, Real value, Real column, Real row,
                                   Real direction, Whole is_inside) {
  const Whole left = to_whole(column), top = to_whole(row), before = to_whole(direction);
  const Real below = value * (row - to_real(top)), above = value - below,
             across = column - to_real(left);
  int places[LANES];
  float corners[4][LANES], turns[LANES];
  store_lanes(is_inside ? top * ROW_BINS + left * CELL_BINS + (before & (CELL_DIRECTIONS - 1))
                        : (Whole)(-1),
              places);
  store_lanes(above - above * across, corners[0]);
  store_lanes(above * across, corners[1]);
  store_lanes(below - below * across, corners[2]);
  store_lanes(below * across, corners[3]);
  store_lanes(direction - to_real(before), turns);
  for (int i = 0; i < LANES; ++i) {
    if (places[i] < 0) continue;
    const float2 shares = (float2)(1 - turns[i], turns[i]);
#pragma unroll
    for (int corner = 0; corner < 4; ++corner)
      add_to_bins(bins + places[i] + corner / 2 * ROW_BINS + corner % 2 * CELL_BINS,
                  corners[corner][i] * shares);
  }
}

ALWAYS_INLINE void sum_cells(local Bin* bins, const Layer* layer, float clockwise) {
  const float degrees = clockwise > 0 ? 360 - clockwise : 0, cell = 3 * layer->sigma;
  const float2 turn = (float2)(cospi(degrees / 180), sinpi(degrees / 180)) / cell;
  const float unit = 0x1p32f / (STEEPEST * (cell + 2) * (cell + 2));
  const int2 centre = convert_int2_rte(layer->place);
  const int radius = convert_int_rte(
      fmin(cell * M_SQRT2_F * REACH, hypot((float)layer->width, (float)layer->height)));
  const int2 columns = offsets_within(centre.x, radius, layer->width),
             rows = offsets_within(centre.y, radius, layer->height);
  for (int y = rows.x + own_index() / TEAM; y <= rows.y; y += GROUP_SIZE / TEAM) {
    const float2 reached = within_reach(within_reach(convert_float2(columns), turn.x, -y * turn.y),
                                        turn.y, y * turn.x);
    if (reached.x > reached.y) continue;
    const int last = floor(reached.y);
    for (int x = (int)ceil(reached.x) + own_index() % TEAM; x <= last; x += TEAM * LANES) {
      const Whole offsets = x + LANE_INDICES;
      const Real across = to_real(offsets) * turn.x - y * turn.y,
                 down = to_real(offsets) * turn.y + y * turn.x;
      const Gradient gradient = gradient_at(layer, centre.x + x, centre.y + y);
      const Real column = across + REACH, row = down + REACH;
      share_gradients(
          bins,
          unit * gradient.length *
              native_exp((across * across + down * down) * (-2.0f / (CELLS * CELLS))),
          column, row, (gradient.degrees - degrees) * (CELL_DIRECTIONS / 360.0f) + CELL_DIRECTIONS,
          offsets <= last & column > 0 & column < 2 * REACH & row > 0 & row < 2 * REACH);
    }
  }
}

float element_of(local const Bin* bins, int index) {
  const int cell = index / CELL_DIRECTIONS, direction = index % CELL_DIRECTIONS;
  local const Bin* own = bins + (cell / CELLS + 1) * ROW_BINS + (cell % CELLS + 1) * CELL_BINS;
  return sum_of(own[direction]) + (direction == 0 ? sum_of(own[CELL_DIRECTIONS]) : 0);
}

// Every work-item sums the whole row, which is quicker than waiting for each other.
ALWAYS_INLINE float length_below(local const float4* row, float limit) {
  float4 squares = 0;
  // Unrolled in full, this holds the row in registers, which leaves room for few groups.
#pragma unroll 4
  for (int i = 0; i < LENGTH / 4; ++i) {
    const float4 clipped = row[i] < limit ? row[i] : (float4)(limit);
    squares += clipped * clipped;
  }
  return sqrt(squares.x + squares.y + squares.z + squares.w);
}

ALWAYS_INLINE uchar4 bytes_of(float4 elements, float limit, float scale) {
  return convert_uchar4_sat_rte(fmin(elements, (float4)(limit)) * scale);
}

ALWAYS_INLINE void store_descriptor(global uchar4* descriptor, local const float4* row,
                                    bool takes_root) {
  const float limit = 0.2f * length_below(row, FLT_MAX),
              scale = 512 / fmax(length_below(row, limit), FLT_EPSILON);
  int4 sums = 0;
  for (int i = 0; takes_root && i < LENGTH / 4; ++i)
    sums += convert_int4(bytes_of(row[i], limit, scale));
  const float sum = max(sums.x + sums.y + sums.z + sums.w, 1);
  for (int i = own_index(); i < LENGTH / 4; i += GROUP_SIZE) {
    const uchar4 bytes = bytes_of(row[i], limit, scale);
    descriptor[i] =
        takes_root ? convert_uchar4_sat_rte(512 * sqrt(convert_float4(bytes) / sum)) : bytes;
  }
}

KERNEL sift_describe(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Bin bins[(CELLS + 2) * ROW_BINS];
  local float4 row[LENGTH / 4];
  const Work work = find_work(workspace, resident, launch, sizeof(struct KeypointsTask));
  const struct KeypointsTask task = *(global const struct KeypointsTask*)work.task;
  const int count = filled_rows(work, task.at.count, task.capacity);

  int index = work.group;
  do {
    clear_bins(bins, (CELLS + 2) * ROW_BINS);
    if (index < count) {
      const Keypoint keypoint = ((global const Keypoint*)locate(work, task.at.keypoints))[index];
      const Layer layer = layer_of(work, &task, keypoint);
      sum_cells(bins, &layer, keypoint.angle - 360 * floor(keypoint.angle / 360));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = own_index(); i < LENGTH; i += GROUP_SIZE)
      ((local float*)row)[i] = element_of(bins, i);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (index < count && own_index() < LENGTH / 4)
      store_descriptor(
          (global uchar4*)locate(work, task.at.descriptors) + (size_t)index * (LENGTH / 4), row,
          task.takes_root);
    index += task.workers;
  } while (index < count);
}
