// Starts a layer, for CPUs: stores the terms that its first iteration averages or, if there is no
// iteration, the starting flow itself. One work-item handles TILE_WIDTH x ROWS pixels.
//
// Values: ROWS, TILE_WIDTH (a multiple of 8).

KERNEL flow_start_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct StartLayerTask));
  const struct StartLayerTask task = *(global const struct StartLayerTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int tiles_across = divide_up(size.x, TILE_WIDTH);
  const int left = work.group % tiles_across * TILE_WIDTH;
  const int top = work.group / tiles_across * ROWS;
  const int width = divide_up(min(TILE_WIDTH, size.x - left), LANES) * LANES;
  global const float* first = locate(work, task.at.first);
  global const float* second = locate(work, task.at.second);
  global float2* result = locate(work, task.at.flow);

  Between columns[TILE_WIDTH];
  for (int x = 0; x < width; ++x) columns[x] = sample_at(task.columns, left + x);
  float2 starts[TILE_WIDTH];
  for (int y = top; y < min(top + ROWS, size.y); ++y) {
    const Between row = sample_at(task.rows, y);
    for (int x = 0; x < width; ++x) starts[x] = starting_flow(work, &task, columns[x], row);
    for (int x = 0; x < width; x += LANES) {
      const float16 vectors = vload16(0, (const float*)(starts + x));
      const Vector flow = {vectors.even, vectors.odd};
      if (task.at.flow != 0) {
        store_flow(result + y * task.flow_pitch, left + x, size.x, flow);
      } else {
        store_terms(terms_row(work, task.at.terms, size.x, y), first, second, size, left + x, y,
                    flow);
      }
    }
  }
}
