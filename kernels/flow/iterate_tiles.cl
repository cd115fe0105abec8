// One whole iteration of Farneback's method: average the terms over the window (separable weights,
// replicated border), solve for the flow, and look up the terms that the next iteration will
// average. The last iteration of a layer stores the flow instead.
//
// Keeping terms, not flow, between iterations means that no pixel is looked up twice, so the window
// can have any size. Sums only ever add, so a strong edge leaves no residue in a blank area.
//
// A work-group makes tile_width x RUN pixels. One work-item filters a run of RUN pixels down a
// column, then a run along a row, then looks up a column.
//
// Values: RUN. GROUP_SIZE is at least tile_width - RUN + taps.

// Work-items next to each other take different rows, which this pitch puts in different banks.
#define PITCH (GROUP_SIZE + 1)

// A filter that slides over a line and makes RUN neighbouring outputs from one read of each value.
typedef struct {
  Quint sums[RUN];
  float weights[RUN];
} Run;

void clear_run(Run* run) {
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    run->sums[i].head = 0;
    run->sums[i].tail = 0;
    run->weights[i] = 0;
  }
}

// `weight` is the value's weight in the first output. Each later output lags one tap behind.
void feed_run(Run* run, float weight, Quint value) {
#pragma unroll
  for (int i = RUN - 1; i >= 0; --i) {
    run->weights[i] = i == 0 ? weight : run->weights[max(i - 1, 0)];
    run->sums[i] = add_scaled(run->sums[i], run->weights[i], value);
  }
}

void store_local(local float* at, Quint value) {
  at[0 * RUN * PITCH] = value.head.x;
  at[1 * RUN * PITCH] = value.head.y;
  at[2 * RUN * PITCH] = value.head.z;
  at[3 * RUN * PITCH] = value.head.w;
  at[4 * RUN * PITCH] = value.tail;
}

Quint load_local(local const float* at) {
  const Quint value = {
      (float4)(at[0 * RUN * PITCH], at[1 * RUN * PITCH], at[2 * RUN * PITCH], at[3 * RUN * PITCH]),
      at[4 * RUN * PITCH]};
  return value;
}

KERNEL flow_iterate_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float tile[5 * RUN * PITCH];
  const Work work = find_work(workspace, resident, launch, sizeof(struct IterateTask));
  const struct IterateTask task = *(global const struct IterateTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int tiles_across = divide_up(size.x, task.tile_width);
  const int last_tile = tiles_across * divide_up(size.y, RUN) - 1;
  const int tile_index = task.reversed ? last_tile - work.group : work.group;
  const int left = tile_index % tiles_across * task.tile_width;
  const int top = tile_index / tiles_across * RUN;
  const int tile_width = min(task.tile_width, size.x - left);
  const int lane = get_local_id(0);
  global const float* weights = locate(work, task.at.weights);

  Run run;
  clear_run(&run);
  const Planes terms = locate_planes(work, task.at.terms, size);
  const int source_x = replicate(left - task.radius + lane, size.x);
  for (int tap = 0; tap < task.taps; tap += 4) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int source_y = replicate(top - task.radius + tap + i, size.y);
      feed_run(&run, weights[tap + i], load_quint(terms, source_y * size.x + source_x));
    }
  }
#pragma unroll
  for (int i = 0; i < RUN; ++i) store_local(tile + i * PITCH + lane, run.sums[i]);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int run_left = lane / RUN * RUN;
  local float* line = tile + lane % RUN * PITCH + run_left;
  clear_run(&run);
  for (int tap = 0; tap < (run_left < tile_width ? task.taps : 0); tap += 4) {
#pragma unroll
    for (int i = 0; i < 4; ++i) feed_run(&run, weights[tap + i], load_local(line + tap + i));
  }
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    const float2 flow = solve(run.sums[i]);
    line[i] = flow.x;
    line[i + RUN * PITCH] = flow.y;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const Planes first = locate_planes(work, task.at.first, size);
  const Planes second = locate_planes(work, task.at.second, size);
  const Planes next_terms = locate_planes(work, task.at.next_terms, size);
  global float2* result = locate(work, task.at.flow);
  const int rows = lane < tile_width ? min(RUN, size.y - top) : 0;
  for (int row = 0; row < rows; ++row) {
    const int2 at = (int2)(left + lane, top + row);
    const float2 flow = (float2)(tile[row * PITCH + lane], tile[(RUN + row) * PITCH + lane]);
    if (task.at.flow != 0) {
      result[at.y * task.flow_pitch + at.x] = flow;
    } else {
      store_quint(next_terms, at.y * size.x + at.x, terms_at(first, second, size, at, flow));
    }
  }
}
