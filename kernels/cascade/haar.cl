// Haar features, which are compared in float32, relative to their window's contrast.

// OpenCV's least standard deviation.
#define LEAST_DEVIATION 10

// One over the inner area times its standard deviation, or 0 if the window is flat.
__attribute__((always_inline)) Real gain_of(Classifier classifier, const struct ClassifyTask* task,
                                            int window) {
  const int corner = window + task->pitch + 1;
  const int across = task->window_width - 2;
  const int down = (task->window_height - 2) * task->pitch;
  const long area = across * (task->window_height - 2);
  const Wide sum = to_wide(box_sum(classifier.sums, corner, across, down, classifier.step));
  const Wide squares = to_wide(box_sum(classifier.squares, corner, across, down, classifier.step));
  const Real spread = wide_to_real(area * squares - sum * sum);
  const float least = LEAST_DEVIATION * LEAST_DEVIATION * area * area;
  return spread > least ? 1.0f / sqrt(spread) : (Real)(0.0f);
}

__attribute__((always_inline)) Real weighted_sum(global const uint* table, struct WeightedBox box,
                                                 int step) {
  return box.weight * to_real(sum_as_whole(box_sum(table, box.corner, box.across, box.down, step)));
}

// The branch that a node takes.
__attribute__((always_inline)) Whole decide(Classifier classifier, int index, int window,
                                            Real gain) {
  const struct TreeNode node = classifier.nodes[index];
  global const uint* table =
      (node.flags & kIsTilted ? classifier.tilted : classifier.sums) + window;
  Real value = weighted_sum(table, node.test.haar.boxes[0], classifier.step) +
               weighted_sum(table, node.test.haar.boxes[1], classifier.step);
  if (node.flags & kHasThirdBox)
    value += weighted_sum(table, node.test.haar.boxes[2], classifier.step);
  return value * gain < node.test.haar.threshold ? (Whole)(node.left) : (Whole)(node.right);
}
