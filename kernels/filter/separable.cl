// A separable filter: the columns' weighted sums, and then the rows' of those, times a scale. The
// weights of uint8 are whole numbers that sum to at most 256 along each axis, so its sums are
// exact. Integers are rounded half up. NaN reaches only the windows that cover it.
//
// This file has what the families share, and the plain pass that an even or very large window takes
// along each axis in turn. There a work-item makes one element.

#pragma OPENCL FP_CONTRACT ON

ALWAYS_INLINE float8 finished(float8 sums, float scale, int type) {
  const float8 values = sums * scale;
  if (type == kFloat32) return values;
  const float8 nearest = (values + 0x1.8p23f) - 0x1.8p23f;
  return values - nearest == 0.5f ? nearest + 1 : nearest;
}

KERNEL filter_lines(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct SeparableTask));
  const struct SeparableTask task = *(global const struct SeparableTask*)work.task;
  const bool is_vertical = task.at.column_weights != 0;
  global const float* weights =
      locate(work, is_vertical ? task.at.column_weights : task.at.row_weights);
  const int radius = is_vertical ? task.radius_y : task.radius_x;
  const Share share = own_share(work, (struct Grid){task.image.length, task.height});
  for (int y = share.top; y < share.bottom; ++y) {
    for (int x = share.left; x < share.right; ++x) {
      float sum = 0;
      for (int i = -radius; i < task.taps - radius; ++i) {
        const int row = is_vertical ? inside_for(y + i, task.height, task.border) : y;
        const int element = is_vertical
                                ? x
                                : element_inside_for(x + i * task.channels, task.image.length,
                                                     task.channels, task.border);
        if (min(row, element) >= 0)
          sum += weights[radius + i] *
                 load_element(row_of(work, task.at.image, task.image, row), element);
      }
      store_element(row_of(work, task.at.result, task.result, y), x,
                    finished((float8)(sum), task.scale, task.result.type).s0);
    }
  }
}
