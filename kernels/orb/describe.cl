// ORB's angles and descriptors (Rublee et al., ICCV 2011).
//
// A keypoint's angle points to the centroid of the pixels within a disk of 31. Each bit says
// whether the first of a pair of pixels is the darker, once the pair is turned by that angle and
// the level is blurred (7 x 7, sigma 2, border dcb|abcd|cba). A group takes one keypoint at a time,
// and blurs only its patch, and down the columns only where a pair looks.

#define DISK_RADIUS (kPatchSide / 2)
#define PAIR_REACH 18  // However a pair is turned.
#define BLUR_RADIUS 3
#define PATCH_REACH (PAIR_REACH + BLUR_RADIUS)
#define PATCH_ROWS (2 * PATCH_REACH + 1)
#define PATCH_PITCH 48
#define BLURRED_PITCH 40

// A keypoint, and where it is in its level.
typedef struct {
  Keypoint keypoint;
  struct Level level;
  int2 centre;
} Site;

ALWAYS_INLINE Site given_site(Work work, const struct DescribeTask* task, int index) {
  Site site = {((global const Keypoint*)locate(work, task->at.keypoints))[index]};
  global const struct Level* levels = locate(work, task->at.levels);
  int number = min((int)site.keypoint.octave, task->levels - 1);
  if (site.keypoint.octave < 0) {
    const float scale = site.keypoint.size / size_scale(task->framing) / kPatchSide;
    for (number = 0; number + 1 < task->levels &&
                     levels[number].scale * levels[number + 1].scale < scale * scale;)
      ++number;
  }
  site.level = levels[number];
  site.centre =
      convert_int2_rte(from_original(task->framing, site.keypoint.place) * (1 / site.level.scale));
  return site;
}

int corners_in(Work work, struct Level level) { return filled_rows(work, level.at.count, INT_MAX); }

ALWAYS_INLINE Site found_site(Work work, const struct DescribeTask* task, int index) {
  global const struct Level* levels = locate(work, task->at.levels);
  int number = 0;
  while (index >= corners_in(work, levels[number])) index -= corners_in(work, levels[number++]);
  Site site = {.level = levels[number]};
  const ulong key = ((global const ulong*)locate(work, site.level.at.keys))[index];
  site.centre = (int2)(key & 0xFFFF, (uint)key >> 16);
  site.keypoint.place = to_original(task->framing, convert_float2(site.centre) * site.level.scale);
  site.keypoint.size = kPatchSide * site.level.scale * size_scale(task->framing);
  site.keypoint.response = as_float(flip_rank(key >> 32));
  site.keypoint.octave = number;
  return site;
}

ALWAYS_INLINE void load_patch(local float* patch, Work work, const Site* site) {
  const struct Level level = site->level;
  const int2 corner = site->centre - PATCH_REACH;
  global const uchar* image = locate(work, level.at.image);
  if (all(corner >= 0 & corner + PATCH_ROWS <= (int2)(level.width, level.height))) {
    for (int i = own_index() * LANES; i < PATCH_ROWS * PATCH_PITCH; i += GROUP_SIZE * LANES)
      store_lanes(load_byte_lanes(image + (corner.y + i / PATCH_PITCH) * level.pitch + corner.x +
                                  i % PATCH_PITCH),
                  patch + i);
    return;
  }
  for (int i = own_index(); i < PATCH_ROWS * PATCH_PITCH; i += GROUP_SIZE) {
    patch[i] = image[reflect_101(corner.y + i / PATCH_PITCH, level.height) * level.pitch +
                     reflect_101(corner.x + i % PATCH_PITCH, level.width)];
  }
}

// The work-item's part of the disk's first moments, which floats hold exactly.
ALWAYS_INLINE float2 own_moments(local const float* patch) {
  Real across = 0, down = 0;
  for (int i = own_index() * LANES; i < kPatchSide * 32; i += GROUP_SIZE * LANES) {
    const int first = i % 32 - DISK_RADIUS, row = i / 32 - DISK_RADIUS;
    const Real x = to_real(first + LANE_INDICES), y = row;
    const Whole is_in_disk =
        x * x + y * y - (fabs(x) > fabs(y) ? fabs(x) : fabs(y)) < DISK_RADIUS * DISK_RADIUS;
    const Real pixel =
        is_in_disk ? load_lanes(patch + (PATCH_REACH + row) * PATCH_PITCH + PATCH_REACH + first)
                   : (Real)(0);
    across += x * pixel;
    down += y * pixel;
  }
  return (float2)(sum_lanes(across), sum_lanes(down));
}

// exp(-i^2 / 8), scaled to sum to 1.
#define BLUR(at)                                                                           \
  (0.21610594f * at(0) + 0.19071282f * (at(-1) + at(1)) + 0.13107488f * (at(-2) + at(2)) + \
   0.07015933f * (at(-3) + at(3)))

ALWAYS_INLINE void blur_rows(local float* blurred, local const float* patch) {
  for (int i = own_index() * LANES; i < PATCH_ROWS * BLURRED_PITCH; i += GROUP_SIZE * LANES) {
    local const float* pixel =
        patch + i / BLURRED_PITCH * PATCH_PITCH + i % BLURRED_PITCH + BLUR_RADIUS;
#define BESIDE(x) load_lanes(pixel + (x))
    store_lanes(BLUR(BESIDE), blurred + i);
  }
}

// To the nearest whole number, and to the even one of two.
float rounded(float value) { return (value + 0x1.8p23f) - 0x1.8p23f; }

ALWAYS_INLINE float look_at(local const float* blurred, char2 offset, float2 turn) {
  const int x = rounded(offset.x * turn.x - offset.y * turn.y),
            y = rounded(offset.x * turn.y + offset.y * turn.x);
  local const float* pixel = blurred + (PATCH_REACH + y) * BLURRED_PITCH + PAIR_REACH + x;
#define BELOW(y) pixel[(y) * BLURRED_PITCH]
  return rounded(BLUR(BELOW));
}

KERNEL orb_describe(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float patch[PATCH_ROWS * PATCH_PITCH], blurred[PATCH_ROWS * BLURRED_PITCH];
  local int moments[2];
  local uchar bits[kPairs];
  const Work work = find_work(workspace, resident, launch, sizeof(struct DescribeTask));
  const struct DescribeTask task = *(global const struct DescribeTask*)work.task;
  int count = task.given;
  for (int i = 0; !task.given && i < task.levels; ++i)
    count += corners_in(work, ((global const struct Level*)locate(work, task.at.levels))[i]);
  if (task.at.count && item_in_task(work) == 0) *(global int*)locate(work, task.at.count) = count;
  if (work.group >= count) return;

  int index = work.group;
  do {
    Site site = task.given ? given_site(work, &task, index) : found_site(work, &task, index);
    load_patch(patch, work, &site);
    if (own_index() == 0) moments[0] = moments[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float2 own = own_moments(patch);
    atomic_add(moments, (int)own.x);
    atomic_add(moments + 1, (int)own.y);
    blur_rows(blurred, patch);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (!task.given)
      site.keypoint.angle =
          first_lane(degrees_of((Real)((float)moments[1]), (Real)((float)moments[0])));
    const float angle = site.keypoint.angle * (M_PI_F / 180);
    const float2 turn = (float2)(cos(angle), sin(angle));
    for (int i = own_index(); i < kPairs; i += GROUP_SIZE) {
      const char4 pair = ((global const char4*)locate(work, task.at.pairs))[i];
      bits[i] = look_at(blurred, pair.lo, turn) < look_at(blurred, pair.hi, turn);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = own_index(); i < kPairs / 8; i += GROUP_SIZE) {
      uchar byte = 0;
      for (int bit = 0; bit < 8; ++bit) byte |= bits[8 * i + bit] << bit;
      ((global uchar*)locate(work, task.at.descriptors))[(size_t)index * (kPairs / 8) + i] = byte;
    }
    if (!task.given && own_index() == 0)
      ((global Keypoint*)locate(work, task.at.keypoints))[index] = site.keypoint;
    index += task.workers;
  } while (index < count);
}
