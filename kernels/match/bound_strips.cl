// Bounds for CPUs. Queries lie across the vectors' lanes, so a block's least sum needs no
// shuffling. One work-item takes a strip of queries, which stay cached, through a stripe of blocks.

#define STRIP_VECTORS (kStripQueries / LANES)
#define ROWS 2  // Compared at once. With STRIP_VECTORS, the sums fill half of AVX2's registers.

// One work-item spreads one strip. The last query fills the places past it.
KERNEL match_spread(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct SpreadTask));
  const struct SpreadTask task = *(global const struct SpreadTask*)work.task;
  const size_t words = 4 * task.vectors;
  global const int* queries = locate(work, task.at.queries);
  global Whole* spread = (global Whole*)locate(work, task.at.spread) +
                         work.group * words * WORD_ELEMENTS * STRIP_VECTORS;
  for (int word = 0; word < words; ++word) {
    int column[kStripQueries];
    for (int i = 0; i < kStripQueries; ++i) {
      column[i] = queries[min(work.group * kStripQueries + i, task.queries - 1) * words + word];
    }
    for (int i = 0; i < WORD_ELEMENTS * STRIP_VECTORS; ++i) {
      *spread++ = unpack(vload8(i % STRIP_VECTORS, column), i / STRIP_VECTORS);
    }
  }
}

void lower_by_rows(Real* least, global const Whole* strip, global const int* const* rows,
                   int words) {
  Real sums[ROWS * STRIP_VECTORS] = {0};
  for (int word = 0; word < words; ++word) {
#pragma unroll
    for (int element = 0; element < WORD_ELEMENTS; ++element, strip += STRIP_VECTORS) {
#pragma unroll
      for (int i = 0; i < ROWS * STRIP_VECTORS; ++i) {
        const Whole operand = unpack((Whole)(rows[i / STRIP_VECTORS][word]), element);
        sums[i] = accumulate(sums[i], strip[i % STRIP_VECTORS], operand);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < ROWS * STRIP_VECTORS; ++i) {
    least[i % STRIP_VECTORS] = lower(least[i % STRIP_VECTORS], sums[i]);
  }
}

KERNEL match_bound_strips(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = *(global const struct BoundTask*)work.task;
  const int strips = divide_up(task.queries, kStripQueries);
  const int first_query = work.group % strips * kStripQueries;
  const int first_block = work.group / strips * task.stripe_blocks;
  const int end_block =
      min(first_block + task.stripe_blocks, divide_up(task.rows, task.block_rows));
  const size_t words = 4 * task.vectors;
  global const Whole* strip = (global const Whole*)locate(work, task.at.queries) +
                              first_query / LANES * words * WORD_ELEMENTS;
  global const int* train = locate(work, task.at.rows);
  global float* bounds =
      (global float*)locate(work, task.at.bounds) + (size_t)first_query * task.bounds_pitch;

  for (int block = first_block; block < end_block; ++block) {
    Real least[STRIP_VECTORS];
    for (int i = 0; i < STRIP_VECTORS; ++i) least[i] = INFINITY;
    const int end = min((block + 1) * task.block_rows, task.rows);
    for (int row = block * task.block_rows; row < end; row += ROWS) {
      global const int* rows[ROWS];
      for (int i = 0; i < ROWS; ++i) rows[i] = train + min(row + i, end - 1) * words;
      lower_by_rows(least, strip, rows, words);
    }
    float sums[kStripQueries];
    for (int i = 0; i < STRIP_VECTORS; ++i) vstore8(least[i], i, sums);
    for (int i = 0; i < min((int)kStripQueries, task.queries - first_query); ++i) {
      bounds[(size_t)i * task.bounds_pitch + block] = finish_bound(sums[i], task.shrink);
    }
  }
}
