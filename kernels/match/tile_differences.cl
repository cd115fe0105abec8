// bound_tiles.cl's arithmetic for any metric and any GPU.

#define STEP_ROWS 4

typedef float Score;
#define WORST_SCORE INFINITY

typedef Operand Queries;

Queries hold_queries(Operand queries) { return queries; }

// Lowers the scores by STEP_ROWS rows of each block, of which the first block's start at `row`.
void lower_scores(Score* least, const Queries* queries, Operand train, int row, int block_rows) {
  float sums[OWN_QUERIES][STEP_ROWS] = {0};
  for (int vector = 0; vector < train.vectors; ++vector) {
    int others[STEP_ROWS][4];
#pragma unroll
    for (int j = 0; j < STEP_ROWS; ++j) {
      vstore4(as_int4(vector_at(train, row + own_block() * block_rows + j, vector)), 0, others[j]);
    }
#pragma unroll
    for (int i = 0; i < OWN_QUERIES; ++i) {
      int own[4];
      vstore4(as_int4(vector_at(*queries, own_query() + 8 * i, vector)), 0, own);
#pragma unroll
      for (int term = 0; term < 4 * WORD_ELEMENTS * STEP_ROWS; ++term) {
        const int j = term % STEP_ROWS, element = term / STEP_ROWS % WORD_ELEMENTS;
        const int word = term / (STEP_ROWS * WORD_ELEMENTS);
        sums[i][j] =
            accumulate(sums[i][j], unpack(own[word], element), unpack(others[j][word], element));
      }
    }
  }
#pragma unroll
  for (int i = 0; i < OWN_QUERIES * STEP_ROWS; ++i) {
    least[i / STEP_ROWS] = lower(least[i / STEP_ROWS], sums[i / STEP_ROWS][i % STEP_ROWS]);
  }
}

float sum_of(Score least, const Queries* queries, int i) { return least; }
