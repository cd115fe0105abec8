// Bounds for any GPU. A work-group takes one tile of queries through a stripe of blocks, in steps
// of STEP_ROWS rows from each of kTileBlocks blocks. It unpacks DEPTH quads, of four operands, of
// every query and row into local memory, and then each work-item adds up its own pairs' terms in
// registers. A tile file supplies Quad, VECTOR_QUADS, load_quad() and add_terms().

#define STEP_ROWS 8
#define DEPTH 4
#define PANEL_ROWS (kTileBlocks * STEP_ROWS)
#define STAGED_AT_ONCE (GROUP_SIZE / DEPTH)

// The spare places keep work-items that write different depths on different banks.
typedef struct {
  Quad queries[DEPTH][kTileQueries + 2];
  Quad rows[DEPTH][PANEL_ROWS + 2];
} Panel;

// Of four neighbours, each pair reads the same queries or the same rows, which NVIDIA's local
// memory serves in half the cycles.
int query_lane(void) { return get_local_id(0) / 2 % 2 + get_local_id(0) / (2 * kTileBlocks) * 2; }
int own_block(void) { return get_local_id(0) % 2 + get_local_id(0) / 4 % (kTileBlocks / 2) * 2; }

// Fills the panel from `first_quad` on. The first block's rows start at `row`.
ALWAYS_INLINE void stage(local Panel* panel, Operand queries, Operand train, int row,
                         int block_rows, int first_quad) {
  const int depth = get_local_id(0) % DEPTH, first = get_local_id(0) / DEPTH;
  const int quad = min(first_quad + depth, train.vectors * VECTOR_QUADS - 1);
#pragma unroll
  for (int i = 0; i < kTileQueries; i += STAGED_AT_ONCE) {
    panel->queries[depth][first + i] = load_quad(vector_at(queries, first + i, 0), quad);
  }
  const int first_row = row + first % kTileBlocks * block_rows + first / kTileBlocks;
#pragma unroll
  for (int i = 0; i < PANEL_ROWS; i += STAGED_AT_ONCE) {
    panel->rows[depth][first + i] =
        load_quad(vector_at(train, first_row + i / kTileBlocks, 0), quad);
  }
}

ALWAYS_INLINE void add_depth(Score sums[][STEP_ROWS], local const Panel* panel, int depth) {
  Quad rows[STEP_ROWS];
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) rows[j] = panel->rows[depth][own_block() + j * kTileBlocks];
#pragma unroll
  for (int i = 0; i < OWN_QUERIES; ++i) {
    const Quad query = panel->queries[depth][query_of(query_lane(), i)];
#pragma unroll
    for (int j = 0; j < STEP_ROWS; ++j) sums[i][j] = add_terms(sums[i][j], query, rows[j]);
  }
}

// Lowers the scores by STEP_ROWS rows of each block, of which the first block's start at `row`.
// The whole group calls it.
ALWAYS_INLINE void lower_scores(Score* least, local Panel* panel, Operand queries, Operand train,
                                int row, int block_rows) {
  Score sums[OWN_QUERIES][STEP_ROWS] = {0};
  const int quads = train.vectors * VECTOR_QUADS;
  int quad = 0;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    stage(panel, queries, train, row, block_rows, quad);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int depth = 0; depth < min(DEPTH, quads - quad); ++depth) add_depth(sums, panel, depth);
    quad += DEPTH;
  } while (quad < quads);
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) {
    const int own_row = min(row + own_block() * block_rows + j, train.last);
    const Score weight = MULTIPLIES ? weight_at(train, own_row) : 0;
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) {
      least[i] = lower(least[i], MULTIPLIES ? score_of_product(weight, sums[i][j]) : sums[i][j]);
    }
  }
}

KERNEL match_bound_tiles(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Panel panel;
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = filled_task(work);
  const Stripe stripe = find_stripe(work, task, work.group, kTileQueries);
  if (stripe.first_block >= stripe.end_block) return;
  const Operand queries = stripe_queries(work, task, stripe), train = train_rows(work, task);

  int block = stripe.first_block;
  do {
    Score least[OWN_QUERIES];
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) least[i] = WORST_SCORE;
    int row = block * task.block_rows;
    const int end_row = min(row + task.block_rows, task.rows);
    do {
      lower_scores(least, &panel, queries, train, row, task.block_rows);
      row += STEP_ROWS;
    } while (row < end_row);
    store_bounds(task, stripe, queries, query_lane(), block + own_block(), least);
    block += kTileBlocks;
  } while (block < stripe.end_block);
}
