// A cascade and the tables of the layer that it looks at, for haar.cl or lbp.cl and classify.cl.
//
// The tables wrap at 32 bits, which no sum over one window can reach, so rectangles' sums are exact
// whatever lies around the layer.

#pragma OPENCL FP_CONTRACT OFF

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
