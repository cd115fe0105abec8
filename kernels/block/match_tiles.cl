// search.cl's block matching, for GPUs. A team of work-items searches for one block, which it holds
// in local memory. One work-item takes RUN candidates that lie one below another, so that each word
// of the second frame that it loads serves all of them.
//
// Values: RUN, MAX_SIDE (of a block), MAX_TEAMS (in a group), CHUNK (the rows of a block that are
// loaded at once: 4, or a multiple that divides its height).

// Walks down a column of four-pixel words that may start at any byte. It stops at the last row.
typedef struct {
  global const uint* words;
  uint index, last_index, pitch, bit_shift;
} Walker;

Walker walker_at(global const uint* frame, const struct BlockTask* task, int2 at) {
  const uint pitch = task->frame_pitch / 4;
  const Walker walker = {frame, at.y * pitch + at.x / 4, (task->height - 1) * pitch + at.x / 4,
                         pitch, at.x % 4 * 8};
  return walker;
}

uint next_word(Walker* walker) {
  global const uint* words = walker->words + walker->index;
  walker->index = min(walker->index + walker->pitch, walker->last_index);
  return upsample(words[1], words[0]) >> (walker->bit_shift & 31);
}

// The bytes of a block's word `column` that are inside the block.
uint mask_of(const struct BlockTask* task, int column) {
  return UINT_MAX >> 8 * max(4 * column + 4 - task->block_width, 0);
}

// Adds one column of the block's words to the costs of RUN candidates.
ALWAYS_INLINE void add_column(ByteSum* costs, local const uint* own, int rows, Walker other,
                              uint mask) {
  FourBytes window[RUN - 1 + CHUNK];
#pragma unroll
  for (int i = 0; i < RUN - 1; ++i) window[i] = four_bytes_of(next_word(&other) & mask);
  for (int top = 0; top < rows; top += CHUNK) {
    uint words[CHUNK];
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) window[RUN - 1 + i] = four_bytes_of(next_word(&other) & mask);
#pragma unroll
    for (int i = 0; i < CHUNK; i += 4) {
      const uint4 quad = *(local const uint4*)(own + top + i);
      words[i] = quad.x, words[i + 1] = quad.y, words[i + 2] = quad.z, words[i + 3] = quad.w;
    }
#pragma unroll
    for (int row = 0; row < CHUNK; ++row) {
      if (CHUNK == 4 && top + row >= rows) break;
#pragma unroll
      for (int i = 0; i < RUN; ++i)
        costs[i] = add_four_distances(costs[i], four_bytes_of(words[row]), window[row + i]);
    }
#pragma unroll
    for (int i = 0; i < RUN - 1; ++i) window[i] = window[i + CHUNK];
  }
}

// Tallies the first `count` candidates from `step` down. Only the cheapest can matter, unless that
// is accepted.
ALWAYS_INLINE void consider_run(Tally* tally, const struct BlockTask* task, int2 step,
                                const ByteSum* sums, int count) {
  int costs[RUN], least = NO_COST;
#pragma unroll
  for (int i = 0; i < RUN; ++i) least = min(least, costs[i] = i < count ? (int)sums[i] : NO_COST);
  if (least < task->levels.accepted_below) {
#pragma unroll
    for (int i = 0; i < RUN; ++i) consider(tally, task, step + (int2)(0, i), costs[i]);
  } else if (least <= tally->cost) {
    int ties = 0;  // How many, above the sum of their places.
#pragma unroll
    for (int i = 0; i < RUN; ++i) ties += costs[i] == least ? 256 + i : 0;
    add_cheapest(tally, least, ties / 256, ties / 256 * step + (int2)(0, ties % 256));
  }
}

// `member` is the work-item's place in its team.
ALWAYS_INLINE Tally search(const struct BlockTask* task, const Block* block, int member,
                           local const uint* own, global const uint* second) {
  const int2 span = max(block->most - block->least + 1, (int2)(0));
  const int whole_columns = task->block_width / 4;
  Tally tally = empty_tally();
  for (uint item = member; item < span.x * divide_up(span.y, RUN); item += task->team) {
    const int2 step = block->least + (int2)(item % span.x, item / span.x * RUN);
    Walker other = walker_at(second, task, block->corner + block->start + step);
    ByteSum costs[RUN] = {0};
#pragma unroll 1
    for (int column = 0; column < whole_columns; ++column, ++other.words) {
      add_column(costs, own + column * MAX_SIDE, task->block_height, other, UINT_MAX);
    }
    if (task->block_width % 4 != 0) {
      add_column(costs, own + whole_columns * MAX_SIDE, task->block_height, other,
                 mask_of(task, whole_columns));
    }
    consider_run(&tally, task, step, costs, block->most.y + 1 - step.y);
  }
  return tally;
}

// Loads the block, a column of words at a time. Returns this work-item's share of the start's cost.
uint load_block(const struct BlockTask* task, const Block* block, int member, local uint* own,
                global const uint* first, global const uint* second) {
  const int columns = divide_up(task->block_width, 4);
  uint start_cost = 0;
  for (int i = member; i < columns * task->block_height; i += task->team) {
    const int column = i % columns, row = i / columns;
    const int2 at = block->corner + (int2)(4 * column, row);
    Walker walker = walker_at(first, task, at);
    const uint word = next_word(&walker) & mask_of(task, column);
    own[column * MAX_SIDE + row] = word;
    if (!start_is_inside(block)) continue;
    walker = walker_at(second, task, at + block->start);
    start_cost = add_byte_distances(start_cost, word, next_word(&walker) & mask_of(task, column));
  }
  return start_cost;
}

// What a team shares.
typedef struct {
  uint4 own[MAX_SIDE * MAX_SIDE / 16];
  Tally total;
  int start_sum;
} Shared;

KERNEL block_match_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Shared of_teams[MAX_TEAMS];
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlockTask));
  const struct BlockTask task = scaled_task(work);
  const int teams = GROUP_SIZE / task.team, team = get_local_id(0) / task.team,
            member = get_local_id(0) % task.team;
  const bool has_block = team < teams && work.group * teams + team < task.blocks;
  const Block block = block_at(work, &task, has_block ? work.group * teams + team : 0);
  local Shared* shared = of_teams + min(team, teams - 1);
  local uint* own = (local uint*)shared->own;
  local Tally* total = &shared->total;
  global const uint* second = locate(work, task.at.second);

  if (has_block && member == 0) {
    shared->start_sum = 0;
    *total = empty_tally();
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_block) {
    atomic_add(&shared->start_sum,
               load_block(&task, &block, member, own, locate(work, task.at.first), second));
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int start_cost = has_block && start_is_inside(&block) ? shared->start_sum : NO_COST;
  Tally tally = empty_tally();
  if (has_block && start_cost > task.levels.start_accepted_up_to)
    tally = search(&task, &block, member, own, second);
  const bool has_accepted = tally.accepted_order != INT_MAX;
  if (tally.count > 0) atomic_min(&total->cost, tally.cost);
  if (has_accepted) atomic_min(&total->accepted_order, tally.accepted_order);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (tally.count > 0 && tally.cost == total->cost) {
    atomic_add(&total->count, tally.count);
    atomic_add((local int*)&total->step_sum, tally.step_sum.x);
    atomic_add((local int*)&total->step_sum + 1, tally.step_sum.y);
  }
  if (has_accepted && tally.accepted_order == total->accepted_order) {
    total->accepted_cost = tally.accepted_cost;
    total->accepted_step = tally.accepted_step;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_block && member == 0) store_answer(work, &task, &block, start_cost, *total);
}
