// Pyramidal Lucas-Kanade (Bouguet, 2000), with OpenCV's rules for stopping and for losing a point.
//
// From the smallest level to the largest, Gauss-Newton steps move a point's window over the second
// image: step = inverse(sum of g g') (sum of g (I - J)), with g the gradient of the first, I. A
// level is passed over if the window is off the image or its gradients do not fix both directions.
// On the last level that loses the point.
//
// A group takes one point at a time. Its work-items all get the same sums, so they loop alike. A
// window that is off the image is read at the origin instead, so that none skips a barrier.
//
// Values: IGNORES_BRIGHTNESS.

// OpenCV's eigenvalues and its least determinant are for sums in this unit.
#define SUM_UNIT 0x1p-20f
// A step that undoes the last one to within this many pixels is halved, and ends the search.
#define LEAST_SWING 0.01f

typedef struct {
  float2 at;
  bool is_found;
  float error;
} Outcome;

ALWAYS_INLINE Image level_of(global const uchar* pyramid, struct Level level) {
  const Image image = {pyramid + level.origin, (int2)(level.width, level.height), level.pitch};
  return image;
}

ALWAYS_INLINE float2 half_of(Window window) { return 0.5f * convert_float2(window.size - 1); }

ALWAYS_INLINE float2 readable(Window window, Image image, float2 corner) {
  return touches(window, image, corner) ? corner : (float2)(0);
}

// The outcome's error is the eigenvalue.
ALWAYS_INLINE Outcome follow_on_level(const struct FollowTask* task, Window window, Image first,
                                      Image second, float2 point, float2 guess) {
  const float2 start = point - half_of(window);
  float3 sums = SUM_UNIT * store_window(window, first, readable(window, first, start));
  if (IGNORES_BRIGHTNESS) sums -= SUM_UNIT * centre_gradients(window);
  const float xx = sums.x, xy = sums.y, yy = sums.z, determinant = xx * yy - xy * xy;
  const float eigenvalue =
      (xx + yy - sqrt((xx - yy) * (xx - yy) + 4 * xy * xy)) / (2 * window.size.x * window.size.y);
  const float scale = SUM_UNIT / determinant;
  const bool is_inside = touches(window, first, start);
  const bool is_usable =
      is_inside && eigenvalue >= task->min_eigenvalue && determinant >= FLT_EPSILON;

  float2 corner = guess - half_of(window), last_step = INFINITY;
  int steps_left = is_usable && touches(window, second, corner) ? task->max_steps : 0;
  do {
    const float2 mismatch = compare_window(window, second, readable(window, second, corner), false);
    const float2 step = scale * ((float2)(yy, xx) * mismatch - xy * mismatch.yx);
    const float2 swing = fabs(step + last_step);
    const bool is_small = step.x * step.x + step.y * step.y <= task->min_step * task->min_step;
    const bool swings = !is_small && swing.x < LEAST_SWING && swing.y < LEAST_SWING;
    corner += step, last_step = step;
    if (steps_left > 0) guess = corner + half_of(window) - (swings ? 0.5f : 0) * step;
    steps_left = is_small || swings || !touches(window, second, corner) ? 0 : steps_left - 1;
  } while (steps_left > 0);
  const Outcome outcome = {guess, is_usable && touches(window, second, guess - half_of(window)),
                           is_inside ? eigenvalue : 0};
  return outcome;
}

ALWAYS_INLINE Outcome follow(const struct FollowTask* task, Window window,
                             global const struct Level* levels, global const uchar* first,
                             global const uchar* second, float2 point, float2 guess) {
  Outcome outcome = {guess * (1.0f / (1 << task->levels))};
  int level = task->levels - 1;
  do {
    outcome = follow_on_level(task, window, level_of(first, levels[level]),
                              level_of(second, levels[level]), point * (1.0f / (1 << level)),
                              2 * outcome.at);
  } while (--level >= 0);
  const Image image = level_of(second, levels[0]);
  const float2 sum =
      compare_window(window, image, readable(window, image, outcome.at - half_of(window)), true);
  if (!task->error_is_eigenvalue) outcome.error = sum.x / (32 * window.size.x * window.size.y);
  return outcome;
}

// Whether the pixel nearest to a point is in the image, and the mask allows it.
ALWAYS_INLINE bool is_allowed(Work work, const struct FollowTask* task, int2 size, float2 at) {
  if (!(at.x >= 0 && at.y >= 0 && at.x <= size.x - 1 && at.y <= size.y - 1)) return false;
  if (!task->at.mask) return true;
  global const uchar* mask = locate(work, task->at.mask);
  const int2 pixel = convert_int2(at + 0.5f);
  return (mask[pixel.y * task->mask_pitch + pixel.x] == 0) == task->avoids_mask;
}

ALWAYS_INLINE float2 point_at(Work work, Address points, int pitch, int index) {
  return vload2(0, (global const float*)locate(work, points) + (size_t)index * pitch);
}

KERNEL track_follow(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float2 table[GROUP_SIZE + PARTS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct FollowTask));
  const struct FollowTask task = *(global const struct FollowTask*)work.task;
  global const uchar *first = locate(work, task.at.first), *second = locate(work, task.at.second);
  global const struct Level* levels = locate(work, task.at.levels);
  const Window window = window_of(
      (int2)(task.window_width, task.window_height),
      (global float*)locate(work, task.at.windows) + work.group * task.window_floats, table);
  const int count = filled_rows(work, task.at.count, task.capacity);

  for (int i = work.group; i < count; i += task.workers) {
    const float2 point = point_at(work, task.at.points, task.point_pitch, i);
    float2 guess = task.at.guesses ? point_at(work, task.at.guesses, task.guess_pitch, i) : point;
    const float2 shift = guess - point;
    // There, and then perhaps back. A loop compiles the search only once.
    Outcome there = {point};
    int pass = 0;
    do {
      const Outcome last = follow(&task, window, levels, pass ? second : first,
                                  pass ? first : second, there.at, guess);
      if (pass == 0) there = last;
      const float2 miss = last.at - point;
      there.is_found &=
          last.is_found && (pass == 0 || dot(miss, miss) <= task.max_return * task.max_return);
      guess = there.at - shift;
    } while (++pass < 2 && there.is_found && task.max_return >= 0);

    if (own_index() == 0) {
      ((global float4*)locate(work, task.at.moved))[i] = (float4)(there.at, 0, 0);
      ((global uchar*)locate(work, task.at.found))[i] = there.is_found;
      ((global float*)locate(work, task.at.errors))[i] =
          there.is_found || task.error_is_eigenvalue ? there.error : 0;
      if (task.at.kept)
        ((global int*)locate(work, task.at.kept))[i] =
            there.is_found && is_allowed(work, &task, level_of(second, levels[0]).size, there.at);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
