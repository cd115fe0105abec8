// What the GPUs' ways of bounding share. A work-item has OWN_QUERIES queries and all the rows of
// one block, so it never needs another's result. It keeps each query's least score.
//
// With differences, the score is the sum. With products, a sum is the two rows' weights less twice
// their product, and the score leaves the query's weight out. That is exact in integers. In floats,
// the weights are shrunk by more than the product can be wrong, which makes it a bound.
//
// Values: METRIC, Score (float or int), MULTIPLIES (whether the terms are products), QUERY_LANES
// (the work-items that share a block).

#define OWN_QUERIES (kTileQueries / QUERY_LANES)

#define SCORE_IS_FLOAT ((Score)0.5f != 0)
#define WORST_SCORE (SCORE_IS_FLOAT ? (Score)FLT_MAX : (Score)INT_MAX)

// Some packed rows. The last stands in for those past it.
typedef struct {
  global const uint4* restrict rows;
  global const uint* restrict weights;
  int last, vectors;
  float weight_shrink;
} Operand;

Operand stripe_queries(Work work, struct BoundTask task, Stripe stripe) {
  const Operand queries = {
      (global const uint4*)locate(work, task.at.queries) +
          (size_t)stripe.first_query * task.vectors,
      (global const uint*)locate(work, task.at.query_weights) + stripe.first_query,
      stripe.queries - 1, task.vectors, task.weight_shrink};
  return queries;
}

Operand train_rows(Work work, struct BoundTask task) {
  const Operand train = {locate(work, task.at.rows), locate(work, task.at.row_weights),
                         task.rows - 1, task.vectors, task.weight_shrink};
  return train;
}

// The `i`-th of a lane's queries. They come in adjacent pairs, as a matrix unit's results do.
int query_of(int lane, int i) { return 2 * lane + (i / 2 * 2 * QUERY_LANES + i % 2); }

global const uint4* vector_at(Operand operand, int row, int vector) {
  return operand.rows + (uint)(min(row, operand.last) * operand.vectors + vector);
}

Score weight_at(Operand operand, int row) {
  const uint bits = operand.weights[row];
  if (!SCORE_IS_FLOAT) return bits;
  return (METRIC == kFloatsL2 ? as_float(bits) : (float)bits) * operand.weight_shrink;
}

// A product of bit pairs comes doubled; see fragment.cl.
Score score_of_product(Score row_weight, Score product) {
  return row_weight - (METRIC == kBitPairs ? 1 : 2) * product;
}

// A NaN never matches, so it is passed over.
Score lower(Score a, Score b) {
  return SCORE_IS_FLOAT ? (Score)fmin((float)a, (float)b) : min(a, b);
}

// Turns the least scores of a lane's queries into their bounds for the block.
ALWAYS_INLINE void store_bounds(struct BoundTask task, Stripe stripe, Operand queries, int lane,
                                int block, const Score* least) {
  float bounds[OWN_QUERIES];
#pragma unroll
  for (int i = 0; i < OWN_QUERIES; ++i) {
    // A tile's weights end within the slack after their buffer.
    const Score sum = least[i] + (MULTIPLIES ? weight_at(queries, query_of(lane, i)) : 0);
    bounds[i] = SCORE_IS_FLOAT ? finish_bound(sum, task.shrink) : sum * task.shrink;
  }
  const int stored = block < stripe.end_block ? stripe.queries - query_of(lane, 0) : 0;
  global float* place = stripe.bounds + (uint)(query_of(lane, 0) * task.bounds_pitch + block);
#pragma unroll
  for (int i = 0; i < OWN_QUERIES; ++i) {
    if (query_of(0, i) < stored) *place = bounds[i];
    place += (query_of(0, i + 1) - query_of(0, i)) * task.bounds_pitch;
  }
}
