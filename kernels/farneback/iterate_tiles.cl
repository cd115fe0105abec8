// One whole iteration of Farneback's method, for GPUs: sum the terms over the window (separable,
// replicated border), solve for the flow, and look up the terms that the next iteration will sum.
// The last iteration of a layer stores the flow instead. Keeping terms, not flow, between
// iterations means that no pixel is looked up twice, so the window can have any size.
//
// A work-group makes tile_width x RUN pixels. One work-item sums a run of RUN pixels down a column,
// then a run across a row, and then looks up a column.
//
// Values: RUN, LOOKUPS (the rows in flight at once, a divisor of RUN). GROUP_SIZE is at least
// tile_width - RUN + taps.

Vector flow_in(local const float* column, int row) {
  const Vector flow = {column[row * PITCH], column[TILE_PLANE + row * PITCH]};
  return flow;
}

void store_results(Work work, const struct IterateTask* task, local const float* column, int2 at,
                   int rows) {
  global float2* flow = locate(work, task->at.flow);
  global float* confidence = locate(work, task->at.confidence);
  for (int row = 0; row < rows; ++row) {
    const Vector vector = flow_in(column, row);
    flow[(at.y + row) * task->flow_pitch + at.x] = (float2)(vector.x, vector.y);
    if (task->at.confidence == 0) continue;
    confidence[(at.y + row) * task->confidence_pitch + at.x] = column[2 * TILE_PLANE + row * PITCH];
  }
}

void store_next_terms(Work work, const struct IterateTask* task, local const float* column, int2 at,
                      int rows) {
  const int2 size = (int2)(task->width, task->height);
  const Planes first = locate_planes(work, task->at.first, size);
  const Planes second = locate_planes(work, task->at.second, size);
  const Planes next_terms = locate_planes(work, task->at.next_terms, size);
  for (int done = 0; done < rows; done += LOOKUPS) {
    Quint terms[LOOKUPS];
#pragma unroll
    for (int i = 0; i < LOOKUPS; ++i) {
      const int row = min(done + i, rows - 1);
      terms[i] = terms_at(first, second, size, at + (int2)(0, row), flow_in(column, row));
    }
#pragma unroll
    for (int i = 0; i < LOOKUPS; ++i) {
      store_quint(next_terms, (at.y + min(done + i, rows - 1)) * size.x + at.x, terms[i]);
    }
  }
}

KERNEL flow_iterate_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float tile[5 * TILE_PLANE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct IterateTask));
  const struct IterateTask task = scaled_task(work);
  const int2 size = (int2)(task.width, task.height);
  const int tiles_across = divide_up(size.x, task.tile_width);
  const int last_tile = tiles_across * divide_up(size.y, RUN) - 1;
  const int tile_index = task.reversed ? last_tile - work.group : work.group;
  const int left = tile_index % tiles_across * task.tile_width;
  const int top = tile_index / tiles_across * RUN;
  const int tile_width = min(task.tile_width, size.x - left);
  const int lane = get_local_id(0);
  global const float* weights = locate(work, task.at.weights);

  Quint sums[RUN];
  Line line = {false, tile, locate_planes(work, task.at.terms, size), size,
               (int2)(replicate(left - task.radius + lane, size.x), top - task.radius)};
  slide_window(line, &task, weights, sums);
#pragma unroll
  for (int i = 0; i < 5 * RUN; ++i) tile[i * PITCH + lane] = sums[i % RUN].at[i / RUN];
  barrier(CLK_LOCAL_MEM_FENCE);

  const int run_left = lane / RUN * RUN;
  local float* run = tile + lane % RUN * PITCH + run_left;
  line.in_tile = true;
  line.tile_start = run;
  if (run_left < tile_width) slide_window(line, &task, weights, sums);
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    const Solution solution = solve(sums[i], task.window_scale);
    run[i] = solution.flow.x;
    run[TILE_PLANE + i] = solution.flow.y;
    run[2 * TILE_PLANE + i] = solution.confidence;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int2 at = (int2)(left + lane, top);
  const int rows = lane < tile_width ? min(RUN, size.y - top) : 0;
  if (task.at.flow != 0) {
    store_results(work, &task, tile + lane, at, rows);
  } else {
    store_next_terms(work, &task, tile + lane, at, rows);
  }
}
