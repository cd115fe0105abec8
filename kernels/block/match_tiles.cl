// search.cl's block matching, for GPUs. A work-group searches for one block, which it holds in
// local memory. One work-item takes RUN candidates that lie one below another, so that each word of
// the second frame that it loads serves all of them.
//
// Values: RUN, MAX_SIDE (of a block).

#define CHUNK 4  // Rows of the block that are loaded at once.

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
void add_column(ByteSum* costs, local const uint* own, int rows, Walker other, uint mask) {
  FourBytes window[RUN - 1 + CHUNK];
#pragma unroll
  for (int i = 0; i < RUN - 1; ++i) window[i] = four_bytes_of(next_word(&other) & mask);
  for (int top = 0; top < rows; top += CHUNK) {
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) window[RUN - 1 + i] = four_bytes_of(next_word(&other) & mask);
    const uint4 chunk = *(local const uint4*)(own + top);
    const uint words[CHUNK] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
    for (int row = 0; row < CHUNK; ++row) {
      if (top + row >= rows) break;
#pragma unroll
      for (int i = 0; i < RUN; ++i)
        costs[i] = add_four_distances(costs[i], four_bytes_of(words[row]), window[row + i]);
    }
#pragma unroll
    for (int i = 0; i < RUN - 1; ++i) window[i] = window[i + CHUNK];
  }
}

Tally search(const struct BlockTask* task, const Block* block, local const uint* own,
             global const uint* second) {
  const int2 span = max(block->most - block->least + 1, (int2)(0));
  const int whole_columns = task->block_width / 4;
  Tally tally = empty_tally();
  for (int item = get_local_id(0); item < span.x * divide_up(span.y, RUN); item += GROUP_SIZE) {
    const int2 step = block->least + (int2)(item % span.x, item / span.x * RUN);
    Walker other = walker_at(second, task, block->corner + block->start + step);
    ByteSum costs[RUN] = {0};
    for (int column = 0; column < whole_columns; ++column, ++other.words) {
      add_column(costs, own + column * MAX_SIDE, task->block_height, other, UINT_MAX);
    }
    if (task->block_width % 4 != 0) {
      add_column(costs, own + whole_columns * MAX_SIDE, task->block_height, other,
                 mask_of(task, whole_columns));
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      if (step.y + i <= block->most.y) consider(&tally, task, step + (int2)(0, i), costs[i]);
    }
  }
  return tally;
}

// Loads the block, a column of words at a time. Returns this work-item's share of the start's cost.
uint load_block(const struct BlockTask* task, const Block* block, local uint* own,
                global const uint* first, global const uint* second) {
  const int columns = divide_up(task->block_width, 4);
  uint start_cost = 0;
  for (int i = get_local_id(0); i < columns * task->block_height; i += GROUP_SIZE) {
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

KERNEL block_match_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local uint4 own[MAX_SIDE * MAX_SIDE / 16];
  local int start_sum;
  local Tally total;
  const Work work = find_work(workspace, resident, launch, sizeof(struct BlockTask));
  const struct BlockTask task = scaled_task(work);
  const Block block = block_at(work, &task, work.group);
  global const uint* second = locate(work, task.at.second);

  if (get_local_id(0) == 0) {
    start_sum = 0;
    total = empty_tally();
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&start_sum,
             load_block(&task, &block, (local uint*)own, locate(work, task.at.first), second));
  barrier(CLK_LOCAL_MEM_FENCE);

  const int start_cost = start_is_inside(&block) ? start_sum : NO_COST;
  const Tally tally = start_cost <= task.levels.start_accepted_up_to
                          ? empty_tally()
                          : search(&task, &block, (local const uint*)own, second);
  atomic_min(&total.cost, tally.cost);
  atomic_min(&total.accepted_order, tally.accepted_order);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (tally.count > 0 && tally.cost == total.cost) {
    atomic_add(&total.count, tally.count);
    atomic_add((local int*)&total.step_sum, tally.step_sum.x);
    atomic_add((local int*)&total.step_sum + 1, tally.step_sum.y);
  }
  if (tally.accepted_order != INT_MAX && tally.accepted_order == total.accepted_order) {
    total.accepted_cost = tally.accepted_cost;
    total.accepted_step = tally.accepted_step;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) store_answer(work, &task, &block, start_cost, total);
}
