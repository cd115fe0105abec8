// A grey image brought to the range of bytes, as floats or as bytes. A little overshoot stays, so
// that SIFT's gradients are bounded but not flattened. NaN becomes 0.

KERNEL features_levels(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct LevelsTask));
  const struct LevelsTask task = *(global const struct LevelsTask*)work.task;
  const float2 scale = task.at.chosen ? *(global const float2*)locate(work, task.at.chosen)
                                      : (float2)(task.scale, 0);
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const Row image = row_of(work, task.at.image, task.image, y),
              levels = row_of(work, task.at.levels, task.levels, y);
    for (int run = share.left; run < share.right; ++run) {
      const float8 values = (load_run(image, run) - scale.y) * scale.x;
      store_run(levels, run,
                values == values ? clamp(values, (float8)(-64), (float8)(320)) : (float8)(0));
    }
  }
}
