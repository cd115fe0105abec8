// Colour to grey, as OpenCV's cvtColor: 0.299 R + 0.587 G + 0.114 B, which for integers is done in
// 15-bit fixed point and rounded. A grey image is copied. A work-item makes runs of pixels.

ALWAYS_INLINE float8 grey_of(float8 blue, float8 green, float8 red, int type) {
  if (type == kFloat32) return 0.114f * blue + 0.587f * green + 0.299f * red;
  const int8 sum =
      3735 * convert_int8(blue) + 19235 * convert_int8(green) + 9798 * convert_int8(red);
  return convert_float8((sum + 16384) >> 15);
}

ALWAYS_INLINE float8 grey_run(Row row, int run, int channels, bool is_rgb) {
  const float8 a = load_run(row, channels * run);
  if (channels == 1) return a;
  const float8 b = load_run(row, channels * run + 1), c = load_run(row, channels * run + 2);
  float8 first, green, third;
  if (channels == 3) {
    first = (float8)(a.s036, b.s147, c.s25);
    green = (float8)(a.s147, b.s25, c.s036);
    third = (float8)(a.s25, b.s036, c.s147);
  } else {
    const float8 d = load_run(row, channels * run + 3);
    first = (float8)(a.s04, b.s04, c.s04, d.s04);
    green = (float8)(a.s15, b.s15, c.s15, d.s15);
    third = (float8)(a.s26, b.s26, c.s26, d.s26);
  }
  return grey_of(is_rgb ? third : first, green, is_rgb ? first : third, row.type);
}

KERNEL to_grey(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct GreyTask));
  const struct GreyTask task = *(global const struct GreyTask*)work.task;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y);
    const Row grey = row_of(work, task.at.grey, task.grey, y);
    for (int run = share.left; run < share.right; ++run)
      store_run(grey, run, grey_run(image, run, task.channels, task.is_rgb));
  }
}
