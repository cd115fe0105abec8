// A separable Gaussian blur on a CPU, with the border dcb|abcd|cba. A work-item takes a block, and
// for each row blurs the columns into a line, and then the line. Four vectors go together, so that
// their sums overlap in time.

#define STEP 32

typedef struct {
  float16 low, high;
} Step;

#define ADD_PAIR(sums, weight, before, after)                    \
  sums.low += weight * (vload16(0, before) + vload16(0, after)); \
  sums.high += weight * (vload16(1, before) + vload16(1, after))

KERNEL sift_blur_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlurTask));
  const struct BlurTask task = *(global const struct BlurTask*)work.task;
  const int across = divide_up(task.width, kStripColumns), radius = task.radius;
  const int left = work.group % across * kStripColumns, top = work.group / across * kStripRows;
  const int right = min(left + kStripColumns, task.width);
  global const float *source = locate(work, task.at.source),
                     *weights = locate(work, task.at.weights);
  float storage[kStripColumns + 2 * (kMostRadius + STEP)];
  const int shift = kMostRadius + STEP - left;  // From a column to its place there.
  int rows[2 * kMostRadius + 1];

  for (int y = top; y < min(top + kStripRows, task.height); ++y) {
    for (int i = 0; i <= 2 * radius; ++i)
      rows[i] = reflect_101(y - radius + i, task.height) * task.pitch;
    for (int x = max(left - radius, 0) & -STEP; x < min(right + radius, task.width); x += STEP) {
      global const float* column = source + x;
      Step sums = {weights[0] * vload16(0, column + rows[radius]),
                   weights[0] * vload16(1, column + rows[radius])};
      for (int i = 1; i <= radius; ++i) {
        ADD_PAIR(sums, weights[i], column + rows[radius - i], column + rows[radius + i]);
      }
      vstore16(sums.low, 0, storage + (x + shift));
      vstore16(sums.high, 1, storage + (x + shift));
    }
    for (int x = left - radius; x < 0; ++x)
      storage[x + shift] = storage[reflect_101(x, task.width) + shift];
    for (int x = task.width; x < right + radius; ++x)
      storage[x + shift] = storage[reflect_101(x, task.width) + shift];

    global float* blurred = (global float*)locate(work, task.at.blurred) + y * task.pitch;
    global float* halved = (global float*)locate(work, task.at.halved) + y / 2 * task.halved_pitch;
    const bool halves = task.at.halved && y % 2 == 0 && y + 1 < task.height;
    for (int x = left; x < right; x += STEP) {
      const float* line = storage + (x + shift);
      Step sums = {weights[0] * vload16(0, line), weights[0] * vload16(1, line)};
      for (int i = 1; i <= radius; ++i) {
        ADD_PAIR(sums, weights[i], line - i, line + i);
      }
      vstore16(sums.low, 0, blurred + x);
      vstore16(sums.high, 1, blurred + x);
      if (halves && x + 1 < task.width)
        vstore16((float16)(sums.low.even, sums.high.even), 0, halved + x / 2);
    }
  }
}
