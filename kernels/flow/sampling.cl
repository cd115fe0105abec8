// Where bilinear resizing reads: between two neighbours, clamped to the source.

typedef struct {
  int before, after;
  float fraction;  // The weight of `after`.
} Between;

Between sample_at(struct Sampling sampling, int index) {
  const float exact = fma(index, sampling.step, fma(index, sampling.step_rest, sampling.origin));
  const float position = clamp(exact, 0.0f, (float)(sampling.source_size - 1));
  const int before = (int)position;
  const Between between = {before, min(before + 1, sampling.source_size - 1), position - before};
  return between;
}
