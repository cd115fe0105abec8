// Starts a layer, for CPUs: stores the terms that its first iteration averages or, if there is no
// iteration, the starting flow itself. One work-item handles TILE_WIDTH x ROWS pixels.
//
// Values: ROWS, TILE_WIDTH (a multiple of 8).

// A row of the coarser layer's flow, resized across a tile.
typedef struct {
  int y;
  float2 flow[TILE_WIDTH];
} Widened;

// Two neighbouring rows are kept, one odd and one even, since several of the layer's lie between.
const float* widened_row(Work work, const struct StartLayerTask* task, const Between* columns,
                         int width, int y, Widened* kept) {
  Widened* row = &kept[y & 1];  // With no coarser layer, y is -1.
  if (row->y != y) {
    row->y = y;
    for (int x = 0; x < width; ++x) row->flow[x] = coarser_flow_at(work, task, columns[x], y);
  }
  return (const float*)row->flow;
}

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
  Widened kept[2];
  kept[0].y = kept[1].y = INT_MIN;
  for (int y = top; y < min(top + ROWS, size.y); ++y) {
    const Between row = sample_at(task.rows, y);
    const float* upper = widened_row(work, &task, columns, width, row.before, kept);
    const float* lower = widened_row(work, &task, columns, width, row.after, kept);
    for (int x = 0; x < width; x += LANES) {
      const float16 above = vload16(x / LANES, upper), below = vload16(x / LANES, lower);
      const float16 vectors = task.gain * (above + row.fraction * (below - above));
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
