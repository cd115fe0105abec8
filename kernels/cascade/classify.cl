// Which windows of a layer pass a cascade, as proto/ocula/v1/cascade.proto defines it. It follows
// haar.cl or lbp.cl. Votes are integers, so any work-items may add them up in any order.
//
// As in OpenCV, a row is walked from the left, and a window that the first stage refuses makes the
// walk skip the next. So a window is visited if the run of refusals just before it has an even
// length. A window with no gain is no candidate, but not a refusal either.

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
