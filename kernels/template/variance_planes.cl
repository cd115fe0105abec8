// The planes that variances.cl writes: doubles in the order [channel][four lines][position][line].

size_t entry_index(struct Variances layout, int position, uint line, int channel) {
  return (((size_t)channel * layout.quads + line / 4) * layout.run_pitch + position) * 4 + line % 4;
}

// What a pass wrote for one of its lines, at neighbouring positions.
ALWAYS_INLINE Lanes entries_along(global const double* plane, struct Variances layout, int position,
                                  int line, int channel) {
  return lanes_at(plane + entry_index(layout, position, line, channel), 4);
}
