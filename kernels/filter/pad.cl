// An image with its border around it. A work-item makes runs of elements.

KERNEL filter_pad(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BorderTask));
  const struct BorderTask task = *(global const struct BorderTask*)work.task;
  const Share share = own_share(work, task.runs);
  for (int y = share.top; y < share.bottom; ++y) {
    const int source = inside_for(y - task.top, task.height, task.border);
    const Row image = row_of(work, task.at.image, task.image, max(source, 0));
    const Row padded = row_of(work, task.at.padded, task.padded, y);
    for (int run = share.left; run < share.right; ++run) {
      const int first = run * kRunLength - task.left;
      if (source >= 0 && first >= 0 && first + kRunLength <= image.length) {
        if (image.type == kUint8) {
          ((global ulong*)padded.bytes)[run] =
              ((global const ulong*)image.bytes)[first / kRunLength];
        } else {
          store_run(padded, run, load_run(image, first / kRunLength));
        }
        continue;
      }
#pragma unroll 1
      for (int i = 0; i < min((int)kRunLength, padded.length - run * kRunLength); ++i) {
        const int x = element_inside_for(first + i, image.length, task.channels, task.border);
        store_element(padded, run * kRunLength + i,
                      min(x, source) < 0 ? 0 : load_element(image, x));
      }
    }
  }
}
