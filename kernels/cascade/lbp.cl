// Local binary patterns: which of the eight cells around a middle one have at least its sum. They
// are exact, and take no account of a window's contrast.

__attribute__((always_inline)) Real gain_of(Classifier classifier, const struct ClassifyTask* task,
                                            int window) {
  return 1.0f;
}

// The sums of the three cells between two rows of the grid's corners.
__attribute__((always_inline)) void sum_cells(const Sum* above, const Sum* below, Whole* cells) {
#pragma unroll
  for (int i = 0; i < 3; ++i)
    cells[i] = sum_as_whole((below[i + 1] - below[i]) - (above[i + 1] - above[i]));
}

// The branch that a node takes.
__attribute__((always_inline)) Whole decide(Classifier classifier, int index, int window,
                                            Real gain) {
  global const struct TreeNode* node = classifier.nodes + index;
  const struct WeightedBox cell = node->test.lbp.cell;
  global const uint* table = classifier.sums + window + cell.corner;
  Sum corners[4][4];
#pragma unroll
  for (int i = 0; i < 16; ++i)
    corners[i / 4][i % 4] =
        entries_at(table + i / 4 * cell.down + i % 4 * cell.across, classifier.step);
  Whole cells[3][3];
#pragma unroll
  for (int row = 0; row < 3; ++row) sum_cells(corners[row], corners[row + 1], cells[row]);

  // The top row's three bits choose the subset's word, and the other five its bit.
  const Whole middle = cells[1][1];
  const Whole word = word_of(node->test.lbp.subset, cells[0][0] >= middle, cells[0][1] >= middle,
                             cells[0][2] >= middle);
  const Whole rest[5] = {cells[1][0], cells[2][0], cells[2][1], cells[2][2], cells[1][2]};
  Whole bit = 0;
#pragma unroll
  for (int i = 0; i < 5; ++i) bit |= rest[i] >= middle ? (Whole)(1 << i) : (Whole)(0);
  return (word >> bit & 1) != 0 ? (Whole)(node->left) : (Whole)(node->right);
}
