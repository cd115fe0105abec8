// One whole iteration of Farneback's method, for CPUs, as iterate_tiles.cl describes it. One
// work-item makes tile_width x ROWS pixels, a row at a time, so that the window's rows stay cached.
//
// Values: ROWS (even), MAX_TILE_WIDTH (a multiple of 16), MAX_RADIUS.

// Windows are summed two vectors at a time: ten independent sums hide the latency of each.
#define STEP (2 * LANES)
#define LINE_SIZE (MAX_TILE_WIDTH + 2 * MAX_RADIUS + 2 * STEP)

// Sums the window down the columns `first` to `first + count - 1`, into five lines for row y and
// five for the next. The two share all their loads but one.
void sum_down(Work work, const struct IterateTask* task, int y, int first, int count,
              float* lines) {
  global const float* weights = locate(work, task->at.weights);
  global const Quint* rows[2 * MAX_RADIUS + 2];
  const int taps = 2 * task->radius + 1;
  for (int tap = 0; tap <= taps; ++tap) {
    rows[tap] = terms_row(work, task->at.terms, task->width,
                          replicate(y - task->radius + tap, task->height));
  }
  // Starting on a whole vector may write up to 7 floats before `first`.
  const int end = min(first + count, task->width);
  for (int vector = max(first, 0) / LANES; vector * LANES < end; ++vector) {
    Quint upper = add_scaled(zero_quint(), weights[0], rows[0][vector]), lower = zero_quint();
    for (int tap = 1; tap < taps; ++tap) {
      upper = add_scaled(upper, weights[tap], rows[tap][vector]);
      lower = add_scaled(lower, weights[tap - 1], rows[tap][vector]);
    }
    lower = add_scaled(lower, weights[taps - 1], rows[taps][vector]);
#pragma unroll
    for (int i = 0; i < 5; ++i) {
      vstore8(upper.at[i], vector, lines + i * LINE_SIZE - first);
      vstore8(lower.at[i], vector, lines + (5 + i) * LINE_SIZE - first);
    }
  }
  for (int i = 0; i < 10; ++i) replicate_ends(lines + i * LINE_SIZE, first, count, task->width);
}

// Sums the window across, and solves for STEP pixels.
void solve_across(const float* lines, global const float* weights, const struct IterateTask* task,
                  Solution* solutions) {
  Quint left = zero_quint(), right = zero_quint();
  for (int tap = 0; tap <= 2 * task->radius; ++tap) {
#pragma unroll
    for (int i = 0; i < 5; ++i) {
      left.at[i] += weights[tap] * vload8(0, lines + i * LINE_SIZE + tap);
      right.at[i] += weights[tap] * vload8(1, lines + i * LINE_SIZE + tap);
    }
  }
  solutions[0] = solve(left, task->window_scale);
  solutions[1] = solve(right, task->window_scale);
}

// Asks for the quints of STEP pixels, from the `pixel`th of a layer.
ALWAYS_INLINE void fetch_step(global const void* layer, long pixel) {
#pragma unroll
  for (int line = 0; line < 5; ++line) fetch(layer, pixel * 5 * sizeof(float) + 64 * line);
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
  const struct IterateTask task = scaled_task(work);
  const int2 size = (int2)(task.width, task.height);
  const int tiles_across = divide_up(size.x, task.tile_width);
  const int left = work.group % tiles_across * task.tile_width;
  const int top = work.group / tiles_across * ROWS;
  const int width = min(task.tile_width, size.x - left);
  global const float* weights = locate(work, task.at.weights);
  global const float* first = locate(work, task.at.first);
  global const float* second = locate(work, task.at.second);

  float storage[LANES + 10 * LINE_SIZE] = {0};
  Solution solutions[MAX_TILE_WIDTH / LANES];
  for (int y = top; y < min(top + ROWS, size.y); ++y) {
    float* lines = storage + LANES + y % 2 * 5 * LINE_SIZE;
    if (y % 2 == 0) sum_down(work, &task, y, left - task.radius, width + 2 * task.radius, lines);
    global Quint* next_terms = terms_row(work, task.at.next_terms, size.x, y);
    global const Quint* entering = terms_row(work, task.at.terms, size.x, y + task.radius + 2);
    for (int x = 0; x < width; x += STEP) {
      solve_across(lines + x, weights, &task, solutions + x / LANES);
      // That reads only the cache, so memory is free to bring what the other loops need next.
      fetch_step(entering, left + x);
      if (task.at.flow != 0) continue;
      const Vector flow = solutions[x / LANES].flow;
      const long down = convert_short_sat(flow.y.s7) + 1, pixel = y * size.x + left + x;
      fetch_step(next_terms, left + x);
      fetch_step(first, pixel);
      fetch_step(second, pixel + down * size.x + convert_short_sat(flow.x.s7));
    }
    for (int x = 0; x < width; x += LANES) {
      if (task.at.flow != 0) {
        store_results(work, &task, left + x, y, solutions[x / LANES]);
      } else {
        store_terms(next_terms, first, second, size, left + x, y, solutions[x / LANES].flow);
      }
    }
  }
}
