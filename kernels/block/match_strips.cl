// search.cl's block matching, for CPUs. One work-item searches for one block, a column of
// eight-pixel words at a time. A vector of the second frame holds that word for four candidates
// that are eight pixels apart, and serves RUN such rows of candidates.

#define RUN 6  // As many as 16 registers allow.
#define WORD 8
#define VECTOR (4 * WORD)

typedef struct __attribute__((packed)) {
  ulong value;
} UnalignedWord;

typedef struct __attribute__((packed)) {
  ulong4 value;
} UnalignedVector;

// Reads a row, and moves down unless it is the last.
ALWAYS_INLINE ulong4 next_vector(global const uchar* column, int* offset, int pitch, int last) {
  const ulong4 words = ((global const UnalignedVector*)(column + *offset))->value;
  *offset = *offset < last ? *offset + pitch : last;
  return words;
}

// costs[i] is for the candidates whose corners are at `at` + (0, i) and every WORD pixels to its
// right. Those that leave the frame cost anything.
ALWAYS_INLINE void find_costs(int4* costs, const struct BlockTask* task, global const uchar* own,
                              global const uchar* second, int2 at) {
  const int pitch = task->frame_pitch, last = (task->height - 1) * pitch;
#pragma unroll
  for (int i = 0; i < RUN; ++i) costs[i] = 0;
  for (int x = 0; x < task->block_width; x += WORD) {
    const int outside = x + WORD - task->block_width;
    const ulong mask = ULONG_MAX >> 8 * (outside > 0 ? outside : 0);
    global const uchar* column = second + at.x + x;
    int offset = at.y * pitch;
    ulong4 window[RUN], sums[RUN] = {0};
#pragma unroll
    for (int i = 1; i < RUN; ++i) window[i] = next_vector(column, &offset, pitch, last) & mask;
#pragma unroll 2
    for (int y = 0; y < task->block_height; ++y) {
#pragma unroll
      for (int i = 1; i < RUN; ++i) window[i - 1] = window[i];
      window[RUN - 1] = next_vector(column, &offset, pitch, last) & mask;
      const ulong4 words = (ulong4)(((global const UnalignedWord*)(own + y * pitch + x))->value);
#pragma unroll
      for (int i = 0; i < RUN; ++i) sums[i] = add_distances(sums[i], words & mask, window[i]);
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) costs[i] += totals_of(sums[i]);
  }
}

// Few candidates are cheap enough to matter, so the rest are dismissed together.
ALWAYS_INLINE void consider_all(Tally* tally, const struct BlockTask* task, const Block* block,
                                int2 first, const int4* costs, int start_cost) {
  const int bound = max(min(tally->cost, start_cost), task->levels.accepted_below);
  int4 least = costs[0];
#pragma unroll
  for (int i = 1; i < RUN; ++i) least = costs[i] < least ? costs[i] : least;
  const int lanes[4] = {least.x, least.y, least.z, least.w};
  for (int lane = 0; lane < 4 && first.x + lane * WORD <= block->most.x; ++lane) {
    for (int i = 0; lanes[lane] <= bound && i < RUN && first.y + i <= block->most.y; ++i) {
      const int cost = ((const int*)costs)[4 * i + lane];
      if (cost <= bound) consider(tally, task, first + (int2)(lane * WORD, i), cost);
    }
  }
}

KERNEL block_match_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlockTask));
  const struct BlockTask task = scaled_task(work);
  const Block block = block_at(work, &task, work.group);
  global const uchar* own = (global const uchar*)locate(work, task.at.first) +
                            block.corner.y * task.frame_pitch + block.corner.x;
  global const uchar* second = locate(work, task.at.second);
  const int2 centre = block.corner + block.start;

  int4 costs[RUN] = {(int4)(NO_COST)};
  if (start_is_inside(&block)) find_costs(costs, &task, own, second, centre);
  const int start_cost = costs[0].x;
  Tally tally = empty_tally();
  for (int y = block.least.y; y <= block.most.y && start_cost > task.levels.start_accepted_up_to;
       y += RUN) {
    for (int left = block.least.x; left <= block.most.x; left += VECTOR) {
      for (int x = left; x < left + WORD && x <= block.most.x; ++x) {
        find_costs(costs, &task, own, second, centre + (int2)(x, y));
        consider_all(&tally, &task, &block, (int2)(x, y), costs, start_cost);
      }
    }
  }
  store_answer(work, &task, &block, start_cost, tally);
}
