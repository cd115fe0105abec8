// RUN neighbouring sums of a window with any weights, from one read of each value. Each output
// sees the weights one tap later than the one before it.

void slide_window(Line line, const struct IterateTask* task, global const float* weights,
                  Quint* sums) {
  float lagging[RUN];
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    sums[i] = zero_quint();
    lagging[i] = 0;
  }
  for (int first = 0; first < task->taps; first += 4) {
#pragma unroll
    for (int tap = first; tap < first + 4; ++tap) {
      const Quint value = value_at(line, tap);
#pragma unroll
      for (int i = RUN - 1; i >= 0; --i) {
        lagging[i] = i == 0 ? weights[tap] : lagging[max(i - 1, 0)];
        sums[i] = add_scaled(sums[i], lagging[i], value);
      }
    }
  }
}
