// RUN neighbouring sums of a box window at least RUN - 1 wide, in about 3 RUN + width additions.
// Every sum is the values that all share, plus some before them and some after. Nothing is ever
// subtracted, so a strong edge leaves no residue in a blank area.

#define IN_FLIGHT 8  // Loads issued before any is waited for.

void slide_window(Line line, const struct IterateTask* task, global const float* weights,
                  Quint* sums) {
  const int width = 2 * task->radius + 1;
  Quint shared = zero_quint();
  for (int first = RUN - 1; first < width; first += IN_FLIGHT) {
    Quint values[IN_FLIGHT];
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; ++i) {
      values[i] = first + i < width ? value_at(line, first + i) : zero_quint();
    }
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; ++i) shared = add_scaled(shared, 1, values[i]);
  }

  sums[RUN - 1] = shared;
#pragma unroll
  for (int i = RUN - 2; i >= 0; --i) sums[i] = add_scaled(sums[i + 1], 1, value_at(line, i));
  Quint after = zero_quint();
#pragma unroll
  for (int i = 1; i < RUN; ++i) {
    after = add_scaled(after, 1, value_at(line, width + i - 1));
    sums[i] = add_scaled(sums[i], 1, after);
  }
}
