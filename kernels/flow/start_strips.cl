// Starts a layer, for CPUs: stores the terms that its first iteration averages or, if there is no
// iteration, the starting flow itself. One work-item handles ROWS whole rows.
//
// Values: ROWS.

KERNEL flow_start_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct StartLayerTask));
  const struct StartLayerTask task = *(global const struct StartLayerTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int top = work.group * ROWS;
  const int rows = min(ROWS, size.y - top);
  global const float* first = locate(work, task.at.first);
  global const float* second = locate(work, task.at.second);
  global float2* result = locate(work, task.at.flow);

  for (int x = 0; x < size.x; x += LANES) {
    Between columns[LANES];
    for (int i = 0; i < LANES; ++i) columns[i] = sample_at(task.columns, x + i);
    for (int y = top; y < top + rows; ++y) {
      const Between row = sample_at(task.rows, y);
      float2 starts[LANES];
#pragma unroll
      for (int i = 0; i < LANES; ++i) starts[i] = starting_flow(work, &task, columns[i], row);
      const float16 all = (float16)(starts[0], starts[1], starts[2], starts[3], starts[4],
                                    starts[5], starts[6], starts[7]);
      const Vector flow = {all.even, all.odd};
      if (task.at.flow != 0) {
        store_flow(result + y * task.flow_pitch, x, size.x, flow);
      } else {
        store_terms(terms_row(work, task.at.terms, size.x, y), first, second, size, x, y, flow);
      }
    }
  }
}
