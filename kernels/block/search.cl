// Block matching: the offset at which a block of the first frame best fits the second, exactly. The
// cost is the sum of absolute differences, and only candidates wholly inside the frame count.
//
// The definition is sequential. A start whose cost is low enough stands. Otherwise candidates are
// visited outwards from it, and the first that is accepted ends the search. If none is, the answer
// is the mean of the cheapest, or the start if even they cost too much. Here that becomes a tally
// to which candidates can be added in any order: the accepted one that is earliest in the visiting
// order, and the sum of the cheapest.

#define NO_COST INT_MAX

typedef struct {
  int2 cell;         // In the result.
  int2 corner;       // In the first frame.
  int2 start;        // The offset that the search is centred on.
  int2 least, most;  // The steps from `start` that stay inside the frame and the range.
} Block;

// The task, with the levels that suit its frames.
struct BlockTask scaled_task(Work work) {
  struct BlockTask task = *(global const struct BlockTask*)work.task;
  if (task.at.scale != 0 && *(global const float*)locate(work, task.at.scale) != 1)
    task.levels = task.mask_levels;
  return task;
}

Block block_at(Work work, const struct BlockTask* task, int index) {
  Block block;
  block.cell = (int2)(index % task->columns, index / task->columns);
  block.corner = block.cell * (int2)(task->shift_x, task->shift_y);
  block.start = 0;
  if (task->at.initial != 0) {
    global const float2* initial = locate(work, task->at.initial);
    const float2 given = initial[block.cell.y * task->flow_pitch + block.cell.x];
    // Far outside any frame, yet far from overflowing. NaN means no motion.
    block.start = convert_int2(rint(isnan(given) ? (float2)(0) : clamp(given, -0x1p24f, 0x1p24f)));
  }
  const int2 range = (int2)(task->range_x, task->range_y);
  const int2 last = (int2)(task->width - task->block_width, task->height - task->block_height);
  block.least = max(-range, -block.corner - block.start);
  block.most = min(range, last - block.corner - block.start);
  return block;
}

bool start_is_inside(const Block* block) { return all(block->least <= 0) && all(block->most >= 0); }

// A number that grows along the visiting order: clockwise rings from their top side, as far as both
// ranges reach, and then pairs of rows or of columns.
int visiting_order(const struct BlockTask* task, int2 step) {
  const int ring = max(abs(step.x), abs(step.y));
  int place;
  if (ring > min(task->range_x, task->range_y)) {
    const int2 out_along = task->range_y > task->range_x ? step.yx : step;
    place = (out_along.x > 0 ? 4 * ring : 2 * ring) + out_along.y;
  } else if (step.y == -ring && step.x > -ring) {
    place = ring + step.x;
  } else if (step.x == ring) {
    place = 3 * ring + step.y;
  } else if (step.y == ring) {
    place = 5 * ring - step.x;
  } else {
    place = 7 * ring - step.y;
  }
  return ring << 16 | place;
}

typedef struct {
  int cost, count;  // Of the cheapest.
  int2 step_sum;
  int accepted_order, accepted_cost;
  int2 accepted_step;
} Tally;

Tally empty_tally(void) {
  const Tally tally = {NO_COST, 0, (int2)(0), INT_MAX, NO_COST, (int2)(0)};
  return tally;
}

// Counts some candidates of one cost, if none so far is cheaper.
void add_cheapest(Tally* tally, int cost, int count, int2 step_sum) {
  if (cost < tally->cost) {
    tally->cost = cost;
    tally->count = 0;
    tally->step_sum = 0;
  }
  if (cost == tally->cost) {
    tally->count += count;
    tally->step_sum += step_sum;
  }
}

void consider(Tally* tally, const struct BlockTask* task, int2 step, int cost) {
  add_cheapest(tally, cost, 1, step);
  if (cost >= task->levels.accepted_below) return;
  const int order = visiting_order(task, step);
  if (order >= tally->accepted_order) return;
  tally->accepted_order = order;
  tally->accepted_cost = cost;
  tally->accepted_step = step;
}

// `tally` is empty if the start was accepted.
void store_answer(Work work, const struct BlockTask* task, const Block* block, int start_cost,
                  Tally tally) {
  float2 flow = convert_float2(block->start);
  int cost = start_cost;
  if (tally.accepted_order != INT_MAX) {
    flow += convert_float2(tally.accepted_step);
    cost = tally.accepted_cost;
  } else if (tally.cost <= task->levels.escape_above) {
    const long2 sum = convert_long2(block->start) * tally.count + convert_long2(tally.step_sum);
    flow = convert_float2(sum) / (float)tally.count;
    cost = tally.cost;
  }
  ((global float2*)locate(work, task->at.flow))[block->cell.y * task->flow_pitch + block->cell.x] =
      flow;
  ((global int*)locate(work, task->at.costs))[block->cell.y * task->costs_pitch + block->cell.x] =
      cost;
}
