// Bounds for matrix units. A warp takes one tile of queries through a stripe of blocks, in steps of
// STEP_ROWS rows from each of kWarpBlocks blocks, with its products in registers. Warps never wait
// for each other.
//
// Values: HELD_CHUNKS (the chunks of a query, if they are few enough to stay in registers, or 0),
// IS_HALF (whether a row fits half a chunk).

#define STEP_ROWS (HELD_CHUNKS == 0 ? 8 : IS_HALF ? 4 : 2)
#define QUERY_FRAGMENTS (kTileQueries / FRAGMENT_ROWS)

// What is in registers when a step starts. Its loads were issued a step earlier.
typedef struct {
  Score weights[STEP_ROWS];
  // One spare, as an array cannot be empty.
  Fragment queries[HELD_CHUNKS + 1][QUERY_FRAGMENTS], rows[HELD_CHUNKS + 1][STEP_ROWS];
} Held;

ALWAYS_INLINE void load_queries(Fragment* fragments, Operand queries, int chunk) {
#pragma unroll
  for (int i = 0; i < QUERY_FRAGMENTS; ++i) {
    const FragmentPlace place = {queries, i * FRAGMENT_ROWS, 1, chunk};
    fragments[i] = load_fragment(place);
  }
}

// Each fragment has one row of each block. The first block's start at `row`.
ALWAYS_INLINE void load_rows(Fragment* fragments, Operand train, int row, int block_rows,
                             int chunk) {
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) {
    const FragmentPlace place = {train, row + j, block_rows, chunk};
    fragments[j] = load_fragment(place);
  }
}

ALWAYS_INLINE void load_weights(Score* weights, Operand train, int row, int block_rows) {
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) {
    weights[j] = weight_at(train, min(row + own_block() * block_rows + j, train.last));
  }
}

ALWAYS_INLINE void keep_rows(Fragment* kept, const Fragment* rows, Operand train, int chunk) {
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j)
    kept[j] = keep_parts(rows[j], train.vectors - chunk * CHUNK_VECTORS);
}

ALWAYS_INLINE void add_chunk(uint4 products[][QUERY_FRAGMENTS], const Fragment* queries,
                             const Fragment* rows) {
#pragma unroll
  for (int j = 0; j < STEP_ROWS / 2; ++j) {
#pragma unroll
    for (int i = 0; i < QUERY_FRAGMENTS; ++i)
      products[j][i] = add_products(products[j][i], rows[2 * j], rows[2 * j + 1], queries[i]);
  }
}

Score as_score(uint bits) { return SCORE_IS_FLOAT ? (Score)as_float(bits) : (Score)bits; }

Score lower_by_pair(Score least, const Score* weights, uint2 products) {
  return lower(least, lower(score_of_product(weights[0], as_score(products.x)),
                            score_of_product(weights[1], as_score(products.y))));
}

// Lowers the scores by the step at `row`, and makes `held` that at `next_row`.
ALWAYS_INLINE void lower_scores(Score* least, Held* held, Operand queries, Operand train, int row,
                                int next_row, int block_rows) {
  Fragment rows[HELD_CHUNKS + 1][STEP_ROWS];
  Score weights[STEP_ROWS];
#pragma unroll
  for (int chunk = 0; chunk < HELD_CHUNKS; ++chunk) {
    keep_rows(rows[chunk], held->rows[chunk], train, chunk);
    load_rows(held->rows[chunk], train, next_row, block_rows, chunk);
  }
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) weights[j] = held->weights[j];
  if (HELD_CHUNKS > 0) {
    load_weights(held->weights, train, next_row, block_rows);
    issue_loads();
  }

  uint4 products[STEP_ROWS / 2][QUERY_FRAGMENTS] = {0};
#pragma unroll
  for (int chunk = 0; chunk < HELD_CHUNKS; ++chunk)
    add_chunk(products, held->queries[chunk], rows[chunk]);
  for (int chunk = 0; HELD_CHUNKS == 0 && chunk * CHUNK_VECTORS < train.vectors; ++chunk) {
    load_queries(held->queries[0], queries, chunk);
    load_rows(rows[0], train, row, block_rows, chunk);
    keep_rows(rows[0], rows[0], train, chunk);
    add_chunk(products, held->queries[0], rows[0]);
  }
#pragma unroll
  for (int j = 0; j < STEP_ROWS / 2; ++j) {
#pragma unroll
    for (int i = 0; i < QUERY_FRAGMENTS; ++i) {
      least[2 * i] = lower_by_pair(least[2 * i], weights + 2 * j, products[j][i].even);
      least[2 * i + 1] = lower_by_pair(least[2 * i + 1], weights + 2 * j, products[j][i].odd);
    }
  }
  if (HELD_CHUNKS == 0) load_weights(held->weights, train, next_row, block_rows);
}

// A group's warps share what they would otherwise each fetch the most of: the rows if the queries
// are held, and else the queries.
ALWAYS_INLINE int own_unit(Work work, struct BoundTask task) {
  const int warps = GROUP_SIZE / WARP, warp = get_local_id(0) / WARP;
  if (HELD_CHUNKS > 0) return work.group * warps + warp;
  const int tiles = divide_up(task.queries, kTileQueries);
  return (work.group / tiles * warps + warp) * tiles + work.group % tiles;
}

KERNEL match_bound_warps(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct BoundTask));
  const struct BoundTask task = filled_task(work);
  const Stripe stripe = find_stripe(work, task, own_unit(work, task), kTileQueries);
  if (stripe.first_block >= stripe.end_block) return;
  const Operand queries = stripe_queries(work, task, stripe), train = train_rows(work, task);

  Held held;
  int row = stripe.first_block * task.block_rows;
  load_weights(held.weights, train, row, task.block_rows);
#pragma unroll
  for (int chunk = 0; chunk < HELD_CHUNKS; ++chunk) {
    load_queries(held.queries[chunk], queries, chunk);
    load_rows(held.rows[chunk], train, row, task.block_rows, chunk);
  }

  for (int block = stripe.first_block; block < stripe.end_block; block += kWarpBlocks) {
    Score least[OWN_QUERIES];
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) least[i] = WORST_SCORE;
    const int end_row = min(row + task.block_rows, task.rows);
    do {
      const int next_row =
          row + STEP_ROWS < end_row ? row + STEP_ROWS : (block + kWarpBlocks) * task.block_rows;
      lower_scores(least, &held, queries, train, row, next_row, task.block_rows);
      row = next_row;
    } while (row < end_row);
    store_bounds(task, stripe, queries, query_lane(), block + own_block(), least);
  }
}
