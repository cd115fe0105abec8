// Colour to grey, as OpenCV's cvtColor: 0.299 R + 0.587 G + 0.114 B, which for integers is done in
// 15-bit fixed point and rounded. A grey image is copied. One work-item makes one pixel.
//
// Values: PIXEL, IS_FLOAT.

PIXEL grey_of(PIXEL blue, PIXEL green, PIXEL red) {
  if (IS_FLOAT) return 0.114f * blue + 0.587f * green + 0.299f * red;
  return (3735 * (uint)blue + 19235 * (uint)green + 9798 * (uint)red + 16384) >> 15;
}

KERNEL to_grey(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct GreyTask));
  const struct GreyTask task = *(global const struct GreyTask*)work.task;
  const int y = item_in_task(work) / task.width;
  const int x = item_in_task(work) % task.width;
  if (y >= task.height) return;

  global const PIXEL* frame = locate(work, task.at.frame);
  global const PIXEL* pixel = frame + (size_t)y * task.frame_pitch + x * task.channels;
  global PIXEL* grey = locate(work, task.at.grey);
  grey[y * task.grey_pitch + x] =
      task.channels == 1 ? pixel[0] : grey_of(pixel[task.blue], pixel[1], pixel[2 - task.blue]);
}
