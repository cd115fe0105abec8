// Shrinks a flow field along one axis by area averaging, and multiplies it by a gain. Two launches
// bring an initial flow down to the coarsest layer. One work-item makes one vector.

KERNEL flow_average(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct AverageFlowTask));
  const struct AverageFlowTask task = *(global const struct AverageFlowTask*)work.task;
  const uint index = item_in_task(work) / task.lines;
  const int line = item_in_task(work) % task.lines;
  if (index >= task.target_size) return;

  // In units of 1 / target_size of a source pixel, every boundary is a whole number.
  const uint unit = task.target_size;
  const uint begin = index * task.source_size;
  const uint end = begin + task.source_size;
  global const float2* source = locate(work, task.at.source);
  float2 sum = 0;
  for (uint i = begin / unit; i * unit < end; ++i) {
    const float share = (float)(min(end, (i + 1) * unit) - max(begin, i * unit)) / task.source_size;
    sum += share * source[line * task.source_line_step + i * task.source_step];
  }
  global float2* target = locate(work, task.at.target);
  target[line * task.target_line_step + index * task.target_step] = task.gain * sum;
}
