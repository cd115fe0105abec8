// One whole iteration of Farneback's method, for CPUs, as iterate_tiles.cl describes it. One
// work-item makes tile_width x ROWS pixels, a row at a time, so that the window's rows stay cached.
//
// Values: ROWS, MAX_TILE_WIDTH, MAX_RADIUS.

#define LINE_SIZE (MAX_TILE_WIDTH + 2 * MAX_RADIUS + 2 * LANES)

// Sums the window down the columns `first` to `first + count - 1` around row y.
void sum_down(Work work, const struct IterateTask* task, int y, int first, int count,
              float* lines) {
  global const float* weights = locate(work, task->at.weights);
  global const float* rows[2 * MAX_RADIUS + 1];
  for (int tap = 0; tap <= 2 * task->radius; ++tap) {
    rows[tap] = terms_row(work, task->at.terms, task->width,
                          replicate(y - task->radius + tap, task->height));
  }
  const int plane = padded_width(task->width);
  // Starting on a whole vector keeps loads aligned, and may write up to 7 floats before `first`.
  for (int x = max(first, 0) / LANES * LANES; x < min(first + count, task->width); x += LANES) {
    Quint sum = zero_quint();
    for (int tap = 0; tap <= 2 * task->radius; ++tap) {
#pragma unroll
      for (int i = 0; i < 5; ++i)
        sum.at[i] += weights[tap] * *(global const float8*)(rows[tap] + i * plane + x);
    }
#pragma unroll
    for (int i = 0; i < 5; ++i) vstore8(sum.at[i], 0, lines + i * LINE_SIZE + x - first);
  }
  for (int i = 0; i < 5; ++i) replicate_ends(lines + i * LINE_SIZE, first, count, task->width);
}

Quint sum_across(const float* lines, global const float* weights, int radius) {
  Quint sum = zero_quint();
  for (int tap = 0; tap <= 2 * radius; ++tap) {
#pragma unroll
    for (int i = 0; i < 5; ++i) sum.at[i] += weights[tap] * vload8(0, lines + i * LINE_SIZE + tap);
  }
  return sum;
}

void store_results(Work work, const struct IterateTask* task, int x, int y, Solution solution) {
  global float2* flow = locate(work, task->at.flow);
  store_flow(flow + y * task->flow_pitch, x, task->width, solution.flow);
  if (task->at.confidence == 0) return;
  global float* confidence =
      (global float*)locate(work, task->at.confidence) + y * task->confidence_pitch;
  for (int i = 0; i < min(LANES, task->width - x); ++i)
    confidence[x + i] = ((const float*)&solution.confidence)[i];
}

KERNEL flow_iterate_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct IterateTask));
  const struct IterateTask task = *(global const struct IterateTask*)work.task;
  const int2 size = (int2)(task.width, task.height);
  const int tiles_across = divide_up(size.x, task.tile_width);
  const int left = work.group % tiles_across * task.tile_width;
  const int top = work.group / tiles_across * ROWS;
  const int width = min(task.tile_width, size.x - left);
  global const float* weights = locate(work, task.at.weights);
  global const float* first = locate(work, task.at.first);
  global const float* second = locate(work, task.at.second);

  float storage[LANES + 5 * LINE_SIZE] = {0};
  float* lines = storage + LANES;
  Solution solutions[MAX_TILE_WIDTH / LANES];
  for (int y = top; y < min(top + ROWS, size.y); ++y) {
    sum_down(work, &task, y, left - task.radius, width + 2 * task.radius, lines);
    for (int x = 0; x < width; x += LANES) {
      solutions[x / LANES] = solve(sum_across(lines + x, weights, task.radius), task.window_scale);
    }
    global float* next_terms = terms_row(work, task.at.next_terms, size.x, y);
    for (int x = 0; x < width; x += LANES) {
      if (task.at.flow != 0) {
        store_results(work, &task, left + x, y, solutions[x / LANES]);
      } else {
        store_terms(next_terms, first, second, size, left + x, y, solutions[x / LANES].flow);
      }
    }
  }
}
