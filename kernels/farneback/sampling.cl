// Bilinear resizing, which reads between two neighbours, clamped to the source.

typedef struct {
  int before, after;
  float fraction;  // The weight of `after`.
} Between;

Between sample_at(struct Sampling sampling, int index) {
  const float exact = fma(index, sampling.step, fma(index, sampling.step_rest, sampling.origin));
  const float last = sampling.source_size - 1;
  const float position = exact < 0 ? 0 : exact > last ? last : exact;
  const int before = (int)position;
  const Between between = {before, min(before + 1, sampling.source_size - 1), position - before};
  return between;
}

// The source coordinate of one tap of a shrink's filter, with a reflect-101 border. A blur is never
// wider than its source, so one reflection is enough, except for taps that have no weight.
int tap_at(const struct ShrinkLayerTask* task, Between centre, int tap) {
  const int at = abs(centre.before - task->radius + tap);
  return max(min(at, 2 * task->sampling.source_size - 2 - at), 0);
}

// A blur followed by a bilinear resize is one filter: the blur's weights, blended with themselves
// one tap later.
float tap_weight(global const float* weights, Between centre, int tap) {
  return weights[tap + 1] + centre.fraction * (weights[tap] - weights[tap + 1]);
}

// The coarser layer's flow between two pixels of its row y. Resized, and multiplied by a gain, it
// is what a layer starts from.
float2 coarser_flow_at(Work work, const struct StartLayerTask* task, Between x, int y) {
  if (task->at.coarser_flow == 0) return 0;
  global const float2* row =
      (global const float2*)locate(work, task->at.coarser_flow) + y * task->coarser_pitch;
  return row[x.before] + x.fraction * (row[x.after] - row[x.before]);
}
