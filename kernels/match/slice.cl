// What the selecting kernels share. A work-group handles one query in one slice of the blocks.
//
// A row's slot is its place in the slice, counting every block as full. Its key is its sum above
// its slot, so keys order as matches do: by exact distance, then by position. A block's key is one
// that none of its rows' keys is below.

#define NO_KEY ULONG_MAX
#define BATCH 8
#define QUEUE_SIZE (GROUP_SIZE < 32 ? 256 : 16 * GROUP_SIZE)

typedef struct {
  Work work;
  struct SelectTask task;
  int query;
  int first_block, blocks;
  size_t list;
  global int* count;
  global const float* bounds;
  int2 skipped;
} Slice;

typedef struct {
  int count;
  int blocks[QUEUE_SIZE];
} Queue;

ALWAYS_INLINE Slice find_slice(Work work) {
  const struct SelectTask task = *(global const struct SelectTask*)work.task;
  const int query = task.first_query + work.group / task.slices;
  const int index = work.group % task.slices;
  const int first_block = index * task.slice_blocks;
  global const float* bounds = (global const float*)locate(work, task.at.bounds) +
                               (size_t)(query - task.first_query) * task.bounds_pitch;
  global int* counts =
      (global int*)locate(work, task.at.counts) + (size_t)index * task.counts_pitch;
  global const int2* skipped = locate(work, task.at.skipped);
  const bool is_filled = query < filled_rows(work, task.at.query_count, INT_MAX);
  const int rows = is_filled ? filled_rows(work, task.at.row_count, INT_MAX) : 0;
  const int blocks = min(task.blocks, ((rows - 1) >> task.block_shift) + 1);
  const Slice slice = {work,
                       task,
                       query,
                       first_block,
                       clamp(blocks - first_block, 0, task.slice_blocks),
                       (size_t)query * task.slices + index,
                       counts + query,
                       bounds + first_block,
                       task.at.skipped ? skipped[query] : (int2)(rows, INT_MAX)};
  return slice;
}

ALWAYS_INLINE ulong key_of(const Slice* slice, ulong sum, int slot) {
  return sum << slice->task.slot_bits | slot;
}

ALWAYS_INLINE int slot_of(const Slice* slice, ulong key) {
  return key & ((1 << slice->task.slot_bits) - 1);
}

// Rows whose keys are not below this are too far.
ALWAYS_INLINE ulong key_limit(const Slice* slice) {
  return key_of(slice, slice->task.max_sum + 1, 0);
}

// The bounds of BATCH blocks, `stride` apart, with all of their loads in flight at once. They are
// infinite past the slice.
ALWAYS_INLINE void load_bounds(float* bounds, const Slice* slice, int block, int stride) {
#pragma unroll
  for (int i = 0; i < BATCH; ++i, block += stride) {
    bounds[i] = block >= slice->blocks  ? INFINITY
                : slice->task.at.bounds ? slice->bounds[block]
                                        : 0;
  }
}

ALWAYS_INLINE ulong block_key(const Slice* slice, int block, float bound) {
  return key_of(slice, sums_floats(slice->task.metric) ? as_uint(bound) : (long)bound,
                block << slice->task.block_shift);
}

// The run that a slot lies in, and in `row` its row there, which may be past the run's last.
ALWAYS_INLINE global const struct Run* find_run(const Slice* slice, int slot, int* row) {
  global const struct Run* runs = locate(slice->work, slice->task.at.runs);
  const int block = slice->first_block + (slot >> slice->task.block_shift);
  for (int count = slice->task.runs; count > 1; count -= count / 2) {
    if (runs[count / 2].first_block <= block) runs += count / 2;
  }
  *row = slot + (slice->first_block - runs->first_block) * (1 << slice->task.block_shift);
  return runs;
}

// NO_KEY if the slot is empty, or its row is not permitted.
ALWAYS_INLINE ulong row_key(const Slice* slice, int slot) {
  int row;
  const struct Run run = *find_run(slice, slot, &row);
  if (row >= run.rows) return NO_KEY;
  const int position = run.first_position + row;
  if (position >= slice->skipped.x && position < slice->skipped.y) return NO_KEY;
  global const uchar* mask = locate(slice->work, run.at.mask);
  if (run.at.mask && !mask[(size_t)slice->query * run.mask_pitch + row]) return NO_KEY;
  const int vectors = slice->task.vectors;
  const Row query =
      (Row)locate(slice->work, slice->task.at.queries) + (size_t)slice->query * vectors;
  const Row other = (Row)locate(slice->work, run.at.rows) + (size_t)row * vectors;
  return key_of(slice, sum_between(slice->task.metric, query, other, vectors), slot);
}

ALWAYS_INLINE struct Neighbour neighbour_of(const Slice* slice, ulong key) {
  int row;
  const int first_position = find_run(slice, slot_of(slice, key), &row)->first_position;
  const struct Neighbour neighbour = {key >> slice->task.slot_bits, first_position + row};
  return neighbour;
}

// The next free place, by a counter that the group shares.
ALWAYS_INLINE int take_place(local int* count) {
  return GROUP_SIZE == 1 ? (*count)++ : atomic_inc(count);
}

// Fills the queue with those of the QUEUE_SIZE blocks from `first` whose keys are in [low, high).
// Returns how many slots they have. The whole group calls it.
ALWAYS_INLINE int queue_blocks(const Slice* slice, local Queue* queue, int first, ulong low,
                               ulong high) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) queue->count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int end = min(first + QUEUE_SIZE, slice->blocks);
  // Nearly every block fails this, which costs less than making its key.
  const ulong above = (high >> slice->task.slot_bits) + 1;
  const float too_far =
      fmin(sums_floats(slice->task.metric) ? as_float((uint)above) : 1.001f * above, FLT_MAX);
  for (int start = first + get_local_id(0); start < end; start += BATCH * GROUP_SIZE) {
    float bounds[BATCH];
    load_bounds(bounds, slice, start, GROUP_SIZE);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      if (bounds[i] > too_far) continue;
      const int block = start + i * GROUP_SIZE;
      const ulong key = block_key(slice, block, bounds[i]);
      if (key < high && key >= low) queue->blocks[take_place(&queue->count)] = block;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return queue->count << slice->task.block_shift;
}

// The key of the row in the queue's `index`-th slot.
ALWAYS_INLINE ulong queued_key(const Slice* slice, local const Queue* queue, int index) {
  const int shift = slice->task.block_shift;
  return row_key(slice, queue->blocks[index >> shift] << shift | index % (1u << shift));
}
