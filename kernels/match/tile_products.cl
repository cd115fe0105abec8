// bound_tiles.cl's arithmetic for matrix units: a sum is the two rows' weights less twice their
// product. That is exact for bytes and bits. For floats, the weights were shrunk by more than the
// product can be wrong, which makes it a bound.
//
// Values: Score (float for kFloatsL2, else int), STEP_ROWS, and HELD_CHUNKS: the chunks of a query,
// if they are few enough to stay in registers, or else 0.

#define WORST_SCORE (METRIC == kFloatsL2 ? (Score)FLT_MAX : (Score)INT_MAX)
#define STEP_FRAGMENTS (STEP_ROWS / 2)

typedef struct {
  Operand operand;
  Fragment held[HELD_CHUNKS + 1][OWN_QUERIES];  // One spare, as an array cannot be empty.
} Queries;

Score as_score(uint bits) { return METRIC == kFloatsL2 ? (Score)as_float(bits) : (Score)bits; }

Score weight_at(Operand operand, int row) {
  return as_score(operand.weights[min(row, operand.last)]);
}

Fragment query_fragment(Operand queries, int i, int chunk) {
  const FragmentPlace place = {queries, 8 * i, 2, chunk};
  return load_fragment(place);
}

Queries hold_queries(Operand operand) {
  Queries queries = {operand};
#pragma unroll
  for (int i = 0; i < HELD_CHUNKS * OWN_QUERIES; ++i) {
    queries.held[i / OWN_QUERIES][i % OWN_QUERIES] =
        query_fragment(operand, i % OWN_QUERIES, i / OWN_QUERIES);
  }
  return queries;
}

void add_chunk(uint4 products[][OWN_QUERIES / 2], const Fragment* queries, Operand train, int row,
               int block_rows, int chunk) {
#pragma unroll
  for (int j = 0; j < STEP_FRAGMENTS; ++j) {
    const FragmentPlace place = {train, row + 2 * j, block_rows, chunk};
    const Fragment rows = load_fragment(place);
#pragma unroll
    for (int i = 0; i < OWN_QUERIES / 2; ++i) {
      products[j][i] = add_products(products[j][i], queries[2 * i], queries[2 * i + 1], rows);
    }
  }
}

// A NaN never matches, so it is passed over.
Score lower(Score a, Score b) {
  return METRIC == kFloatsL2 ? (Score)fmin((float)a, (float)b) : min(a, b);
}

Score lower_by_pair(Score least, const Score* weights, uint2 products) {
  const Score first = weights[0] - 2 * as_score(products.x);
  return lower(least, lower(first, weights[1] - 2 * as_score(products.y)));
}

// Lowers the scores by STEP_ROWS rows of each block, of which the first block's start at `row`.
void lower_scores(Score* least, const Queries* queries, Operand train, int row, int block_rows) {
  Score weights[STEP_ROWS];
#pragma unroll
  for (int j = 0; j < STEP_ROWS; ++j) {
    weights[j] = weight_at(train, row + own_block() * block_rows + j);
  }
  uint4 products[STEP_FRAGMENTS][OWN_QUERIES / 2] = {0};
#pragma unroll
  for (int chunk = 0; chunk < HELD_CHUNKS; ++chunk) {
    add_chunk(products, queries->held[chunk], train, row, block_rows, chunk);
  }
  for (int chunk = 0; HELD_CHUNKS == 0 && chunk * CHUNK_VECTORS < train.vectors; ++chunk) {
    Fragment loaded[OWN_QUERIES];
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) loaded[i] = query_fragment(queries->operand, i, chunk);
    add_chunk(products, loaded, train, row, block_rows, chunk);
  }
#pragma unroll
  for (int j = 0; j < STEP_FRAGMENTS; ++j) {
#pragma unroll
    for (int i = 0; i < OWN_QUERIES / 2; ++i) {
      least[2 * i] = lower_by_pair(least[2 * i], weights + 2 * j, products[j][i].lo);
      least[2 * i + 1] = lower_by_pair(least[2 * i + 1], weights + 2 * j, products[j][i].hi);
    }
  }
}

float sum_of(Score least, const Queries* queries, int i) {
  return least + weight_at(queries->operand, own_query() + 8 * i);
}
