// A separable Gaussian blur on a GPU, with the border dcb|abcd|cba.
//
// In sift_blur_tiles each work-item blurs one column of a tile and its halo, in registers, and then
// the group blurs the rows from local memory. It needs a radius of at most kTileRadius that is less
// than both sides. Any other blur is two launches of sift_blur_lines.

int reflect_once(int at, int size) {
  return max(min((int)abs(at), 2 * size - 2 - (int)abs(at)), 0);
}

ALWAYS_INLINE void blur_column(local float* tile, global const float* source,
                               const struct BlurTask* task, const float* weights, int radius,
                               int2 corner) {
  const int x = reflect_once(corner.x - kTileRadius + own_index(), task->width);
  float column[kTileRows + 2 * kTileRadius];
#pragma unroll
  for (int i = 0; i < kTileRows + 2 * radius; ++i)
    column[i] = source[reflect_once(corner.y - radius + i, task->height) * task->pitch + x];
#pragma unroll
  for (int y = 0; y < kTileRows; ++y) {
    float sum = weights[0] * column[y + radius];
#pragma unroll
    for (int i = 1; i <= radius; ++i)
      sum += weights[i] * (column[y + radius - i] + column[y + radius + i]);
    tile[y * GROUP_SIZE + own_index()] = sum;
  }
}

// `centre` points to four pixels of a row.
ALWAYS_INLINE float4 blur_quad(local const float4* centre, const float* weights, int radius) {
  float row[4 + 2 * kTileRadius];
#pragma unroll
  for (int i = -(radius + 3) / 4; i <= (radius + 3) / 4; ++i) {
    const float4 quad = centre[i];
    float* place = row + kTileRadius + 4 * i;
    place[0] = quad.x, place[1] = quad.y, place[2] = quad.z, place[3] = quad.w;
  }
  float sums[4];
#pragma unroll
  for (int x = 0; x < 4; ++x) {
    const float* pixel = row + kTileRadius + x;
    sums[x] = weights[0] * pixel[0];
#pragma unroll
    for (int i = 1; i <= radius; ++i) sums[x] += weights[i] * (pixel[-i] + pixel[i]);
  }
  return (float4)(sums[0], sums[1], sums[2], sums[3]);
}

ALWAYS_INLINE void blur_rows(Work work, local const float4* tile, const struct BlurTask* task,
                             const float* weights, int radius, int2 corner) {
  const int across = kTileColumns / 4;
  for (int i = own_index(); i < across * kTileRows; i += GROUP_SIZE) {
    const int2 at = corner + (int2)(i % across * 4, i / across);
    if (at.x >= task->width || at.y >= task->height) continue;
    const float4 quad = blur_quad(
        tile + i / across * (GROUP_SIZE / 4) + kTileRadius / 4 + i % across, weights, radius);
    ((global float4*)locate(work, task->at.blurred))[(at.y * task->pitch + at.x) / 4] = quad;
    if (task->at.halved && at.y % 2 == 0 && at.y + 1 < task->height && at.x + 1 < task->width)
      ((global float2*)locate(
          work, task->at.halved))[at.y / 2 * (task->halved_pitch / 2) + at.x / 4] = quad.even;
  }
}

// Each class of radius has its own unrolled code.
#define WITH_RADIUS(radius, call) \
  if (radius <= 6)                \
    call(6);                      \
  else if (radius <= 10)          \
    call(10);                     \
  else if (radius <= 13)          \
    call(13);                     \
  else                            \
    call(kTileRadius)

KERNEL sift_blur_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float4 tile[kTileRows * GROUP_SIZE / 4];
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlurTask));
  const struct BlurTask task = *(global const struct BlurTask*)work.task;
  const int across = divide_up(task.width, kTileColumns);
  const int2 corner = (int2)(work.group % across * kTileColumns, work.group / across * kTileRows);
  float weights[kTileRadius + 1];
#pragma unroll
  for (int i = 0; i <= kTileRadius; ++i)
    weights[i] = ((global const float*)locate(work, task.at.weights))[i];

#define COLUMN(radius) \
  blur_column((local float*)tile, locate(work, task.at.source), &task, weights, radius, corner)
#define ROWS(radius) blur_rows(work, tile, &task, weights, radius, corner)
  WITH_RADIUS(task.radius, COLUMN);
  barrier(CLK_LOCAL_MEM_FENCE);
  WITH_RADIUS(task.radius, ROWS);
}

KERNEL sift_blur_lines(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlurTask));
  const struct BlurTask task = *(global const struct BlurTask*)work.task;
  const int x = item_in_task(work) % task.width, y = item_in_task(work) / task.width;
  if (y >= task.height) return;
  global const float *source = locate(work, task.at.source),
                     *weights = locate(work, task.at.weights);
  float sum = 0;
  for (int i = -task.radius; i <= task.radius; ++i) {
    sum += weights[abs(i)] * (task.is_vertical
                                  ? source[reflect_101(y + i, task.height) * task.pitch + x]
                                  : source[y * task.pitch + reflect_101(x + i, task.width)]);
  }
  ((global float*)locate(work, task.at.blurred))[y * task.pitch + x] = sum;
  if (task.at.halved && (x | y) % 2 == 0 && x + 1 < task.width && y + 1 < task.height)
    ((global float*)locate(work, task.at.halved))[y / 2 * task.halved_pitch + x / 2] = sum;
}
