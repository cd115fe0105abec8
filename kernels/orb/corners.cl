// ORB's keypoints on one level (Rublee et al., ICCV 2011).
//
// A pixel's contrast is the most by which nine consecutive pixels of the circle of sixteen around
// it are all brighter, or all darker (Rosten and Drummond, ECCV 2006). A corner's is above the
// threshold and above its eight neighbours', and its score is one less. A group measures a tile,
// with a rim of one pixel, and lists its corners. Those with the best scores then get keys, which
// sort them by Harris's response and then by position.
//
// Values: TILE_WIDTH and TILE_HEIGHT, with the rim.

// Responses that tie in OpenCV should tie here.
#pragma OPENCL FP_CONTRACT OFF

ALWAYS_INLINE Bytes lower(Bytes a, Bytes b) { return a < b ? a : b; }
ALWAYS_INLINE Bytes higher(Bytes a, Bytes b) { return a > b ? a : b; }

// `floor` is what some arc's pixels all reach, and `ceiling` what some arc's all stay within.
ALWAYS_INLINE Bytes contrast_of(Bytes centre, Bytes floor, Bytes ceiling) {
  return higher(higher(floor, centre) - centre, centre - lower(ceiling, centre));
}

// Zero if it does not pass the threshold.
ALWAYS_INLINE Bytes contrast_at(global const uchar* pixel, int pitch, Bytes threshold) {
  const Bytes centre = load_bytes(pixel);
  const Bytes north = load_bytes(pixel - 3 * pitch), south = load_bytes(pixel + 3 * pitch);
  const Bytes west = load_bytes(pixel - 3), east = load_bytes(pixel + 3);
  // Any arc has one of each two that are opposite.
  if (!any_above(contrast_of(centre, lower(higher(north, south), higher(west, east)),
                             higher(lower(north, south), lower(west, east))),
                 threshold)) {
    return 0;
  }
#define AT(x, y) load_bytes(pixel + (y) * pitch + (x))
  const Bytes circle[16] = {north,    AT(1, -3),  AT(2, -2),  AT(3, -1), east,      AT(3, 1),
                            AT(2, 2), AT(1, 3),   south,      AT(-1, 3), AT(-2, 2), AT(-3, 1),
                            west,     AT(-3, -1), AT(-2, -2), AT(-1, -3)};
  Bytes least[8], most[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    least[i] = lower(circle[2 * i], circle[2 * i + 1]);
    most[i] = higher(circle[2 * i], circle[2 * i + 1]);
  }
  // Two arcs share each run of four pairs.
  Bytes floor = 0, ceiling = 255;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const Bytes before = circle[(2 * i + 15) % 16], after = circle[(2 * i + 8) % 16];
    const Bytes run_least =
        lower(lower(least[i], least[(i + 1) % 8]), lower(least[(i + 2) % 8], least[(i + 3) % 8]));
    const Bytes run_most =
        higher(higher(most[i], most[(i + 1) % 8]), higher(most[(i + 2) % 8], most[(i + 3) % 8]));
    floor = higher(floor, lower(run_least, higher(before, after)));
    ceiling = lower(ceiling, higher(run_most, lower(before, after)));
  }
  const Bytes contrast = contrast_of(centre, floor, ceiling);
  return contrast > threshold ? contrast : (Bytes)(0);
}

ALWAYS_INLINE Bytes best_neighbour(local const uchar* contrast) {
  Bytes best = higher(load_bytes(contrast - 1), load_bytes(contrast + 1));
#pragma unroll
  for (int x = -1; x <= 1; ++x)
    best = higher(
        best, higher(load_bytes(contrast - TILE_WIDTH + x), load_bytes(contrast + TILE_WIDTH + x)));
  return best;
}

ALWAYS_INLINE void list_corner(Work work, const struct CornersTask* task, int2 at, int score) {
  if (task->at.covered &&
      !((global const uchar*)locate(work, task->at.covered))[at.y * task->pitch + at.x])
    return;
  if (is_masked_out(work, task->at.mask, task->framing,
                    to_original(task->framing, convert_float2(at) * task->scale)))
    return;
  global int* tallies = locate(work, task->at.tallies);
  atomic_inc(tallies + score);
  const int index = atomic_inc(tallies + kScores);
  ((global uint*)locate(work, task->at.positions))[index] = (uint)at.y << 16 | at.x;
  ((global uchar*)locate(work, task->at.scores))[index] = score;
}

KERNEL orb_clear_corners(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct CornersTask));
  const struct CornersTask task = *(global const struct CornersTask*)work.task;
  for (int i = own_index(); i < kTallies; i += GROUP_SIZE)
    ((global int*)locate(work, task.at.tallies))[i] = 0;
  if (own_index() == 0) *(global int*)locate(work, task.at.key_count) = 0;
}

KERNEL orb_find_corners(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uchar contrasts[TILE_HEIGHT * TILE_WIDTH + BYTE_LANES + 1];
  const Work work = find_work(workspace, resident, launch, sizeof(struct CornersTask));
  const struct CornersTask task = *(global const struct CornersTask*)work.task;
  const int across = divide_up(task.width - 2 * task.border, TILE_WIDTH - 2);
  const int2 corner =
      task.border - 1 +
      (int2)(work.group % across, work.group / across) * (int2)(TILE_WIDTH - 2, TILE_HEIGHT - 2);
  const int2 size = min((int2)(task.width, task.height) - task.border + 1 - corner,
                        (int2)(TILE_WIDTH, TILE_HEIGHT));
  global const uchar* image =
      (global const uchar*)locate(work, task.at.image) + corner.y * task.pitch + corner.x;

  for (int i = own_index() * BYTE_LANES; i < size.y * TILE_WIDTH; i += GROUP_SIZE * BYTE_LANES) {
    if (i % TILE_WIDTH >= size.x) continue;
    store_bytes(contrast_at(image + i / TILE_WIDTH * task.pitch + i % TILE_WIDTH, task.pitch,
                            (Bytes)((uchar)task.threshold)),
                contrasts + i);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = TILE_WIDTH + 1 + own_index() * BYTE_LANES; i < (size.y - 1) * TILE_WIDTH;
       i += GROUP_SIZE * BYTE_LANES) {
    const int x = i % TILE_WIDTH;
    if (x == 0 || x >= size.x - 1 || !any_above(load_bytes(contrasts + i), 0)) continue;
    uchar neighbours[BYTE_LANES];
    store_bytes(best_neighbour(contrasts + i), neighbours);
    for (int lane = 0; lane < min(BYTE_LANES, size.x - 1 - x); ++lane) {
      if (contrasts[i + lane] > neighbours[lane])
        list_corner(work, &task, corner + (int2)(x + lane, i / TILE_WIDTH),
                    contrasts[i + lane] - 1);
    }
  }
}

// det - 0.04 trace^2 of the products of Sobel's gradients over 7 x 7 pixels, for values from 0
// to 1.
ALWAYS_INLINE float harris_response(global const uchar* pixel, int pitch) {
  int8 xx = 0, yy = 0, xy = 0, slopes[2] = {0, 0}, sums[2] = {0, 0};
  for (int y = -4; y <= 4; ++y) {
    const int8 left = convert_int8(vload8(0, pixel + y * pitch - 4)),
               right = convert_int8(vload8(0, pixel + y * pitch - 2));
    const int8 slope = right - left,
               sum = left + 2 * convert_int8(vload8(0, pixel + y * pitch - 3)) + right;
    if (y >= -2) {
      const int8 across = slopes[0] + 2 * slopes[1] + slope, down = sum - sums[0];
      xx += across * across, yy += down * down, xy += across * down;
    }
    slopes[0] = slopes[1], slopes[1] = slope;
    sums[0] = sums[1], sums[1] = sum;
  }
#define SUM_OF_SEVEN(v) (v.s0 + v.s1 + v.s2 + v.s3 + v.s4 + v.s5 + v.s6)
  const float a = SUM_OF_SEVEN(xx), b = SUM_OF_SEVEN(yy), c = SUM_OF_SEVEN(xy),
              unit = 1.0f / (4 * 7 * 255);
  return (a * b - c * c - 0.04f * (a + b) * (a + b)) * (unit * unit * unit * unit);
}

// Higher responses give lower ranks. It is its own inverse.
uint flip_rank(uint bits) { return bits >> 31 ? bits : bits ^ INT_MAX; }

KERNEL orb_rank_corners(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct CornersTask));
  const struct CornersTask task = *(global const struct CornersTask*)work.task;
  global const int* tallies = locate(work, task.at.tallies);
  int least_score = 0;
#pragma unroll 16
  for (int score = kScores - 1, better = 0; score >= 0; better += tallies[score--])
    least_score = better < task.shortlist ? score : least_score;

  for (int i = item_in_task(work); i < tallies[kScores]; i += task.workers * GROUP_SIZE) {
    const int score = ((global const uchar*)locate(work, task.at.scores))[i];
    if (score < least_score) continue;
    const uint position = ((global const uint*)locate(work, task.at.positions))[i];
    global const uchar* pixel = (global const uchar*)locate(work, task.at.image) +
                                (position >> 16) * task.pitch + (position & 0xFFFF);
    const float response = task.uses_harris ? harris_response(pixel, task.pitch) : score;
    const int index = atomic_inc((global int*)locate(work, task.at.key_count));
    if (index < task.key_capacity)
      ((global ulong*)locate(work, task.at.keys))[index] =
          upsample(flip_rank(as_uint(response)), position);
  }
}
