// Which windows of a layer pass a Haar cascade, as proto/ocula/v1/cascade.proto defines it.
//
// The tables wrap at 32 bits, which no sum over one window can reach, so rectangles' sums are exact
// whatever lies around the layer. Features are compared in float32. Votes are integers, so any
// work-items may add them up in any order.
//
// As in OpenCV, a row is walked from the left, and a window that the first stage refuses makes the
// walk skip the next. So a window is visited if the run of refusals just before it has an even
// length. A flat window is no candidate, but not a refusal either.

#pragma OPENCL FP_CONTRACT OFF

// OpenCV's least standard deviation.
#define LEAST_DEVIATION 10

typedef struct {
  global const uint* sums;
  global const uint* squares;
  global const uint* tilted;
  global const struct TreeNode* nodes;
  global const struct VotingStage* stages;
  int step;
} Classifier;

Classifier classifier_of(Work work, const struct ClassifyTask* task) {
  const Classifier classifier = {locate(work, task->at.sums),   locate(work, task->at.squares),
                                 locate(work, task->at.tilted), locate(work, task->at.nodes),
                                 locate(work, task->at.stages), task->step};
  return classifier;
}

// A window's top left corner in the tables.
int window_at(const struct ClassifyTask* task, int column, int row) {
  return (row * task->pitch + column) * task->step;
}

int words_in_row(const struct ClassifyTask* task) { return divide_up(task->columns, kWordBits); }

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
  Real value = weighted_sum(table, node.boxes[0], classifier.step) +
               weighted_sum(table, node.boxes[1], classifier.step);
  if (node.flags & kHasThirdBox) value += weighted_sum(table, node.boxes[2], classifier.step);
  return value * gain < node.threshold ? (Whole)(node.left) : (Whole)(node.right);
}

// The sum of the votes of every `stride`th tree, from root `first` up to `end`.
__attribute__((always_inline)) Whole votes_of(Classifier classifier, int first, int end, int stride,
                                              int window, Real gain) {
  Whole votes = 0;
  for (int root = first; root < end; root += stride) {
    Whole branch = decide(classifier, root, window, gain);
    if (classifier.nodes[root].flags & kHasLinks) {
      // The greatest link is to the earliest node, so lanes that part never repeat one.
      for (int link = first_link(classifier.nodes + root, branch); link >= kLeastLink;
           link = greatest(branch))
        branch = branch == link ? decide(classifier, kLinkToFirst - link, window, gain) : branch;
    }
    votes += branch;
  }
  return votes;
}

__attribute__((always_inline)) Whole passes(Classifier classifier, int index, int window,
                                            Real gain) {
  const struct VotingStage stage = classifier.stages[index];
  return votes_of(classifier, stage.first, stage.end, 1, window, gain) >= stage.threshold;
}
