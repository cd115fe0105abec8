// search.cl's block matching, for CPUs. One work-item searches for one block.

#define CHUNK 16  // Pixels of a row that are compared at once.

// Gives up, with some greater cost, once the cost passes `bound`.
int cost_of(const struct BlockTask* task, global const uchar* own, global const uchar* other,
            int bound) {
  const int whole = task->block_width / CHUNK * CHUNK;
  int cost = 0;
  for (int y = 0; y < task->block_height && cost <= bound; ++y) {
    for (int x = 0; x < whole; x += CHUNK) {
      // The compiler turns exactly this pattern into one instruction.
#pragma unroll
      for (int i = 0; i < CHUNK; ++i) cost += abs(own[x + i] - other[x + i]);
    }
    for (int x = whole; x < task->block_width; ++x) cost += abs(own[x] - other[x]);
    own += task->frame_pitch;
    other += task->frame_pitch;
  }
  return cost;
}

KERNEL block_match_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlockTask));
  const struct BlockTask task = *(global const struct BlockTask*)work.task;
  const Block block = block_at(work, &task, work.group);
  global const uchar* own = (global const uchar*)locate(work, task.at.first) +
                            block.corner.y * task.frame_pitch + block.corner.x;
  global const uchar* second = locate(work, task.at.second);
  const int2 centre = block.corner + block.start;

  const int start_cost =
      start_is_inside(&block)
          ? cost_of(&task, own, second + centre.y * task.frame_pitch + centre.x, NO_COST)
          : NO_COST;
  Tally tally = empty_tally();
  for (int y = block.least.y; y <= block.most.y && start_cost > task.start_accepted_up_to; ++y) {
    for (int x = block.least.x; x <= block.most.x; ++x) {
      const int bound = max(min(tally.cost, start_cost), task.accepted_below);
      const int cost =
          cost_of(&task, own, second + (centre.y + y) * task.frame_pitch + centre.x + x, bound);
      if (cost <= bound) consider(&tally, &task, (int2)(x, y), cost);
    }
  }
  store_answer(work, &task, &block, start_cost, tally);
}
