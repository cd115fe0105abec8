// One line for each work-item, for GPUs, where neighbours then read and write side by side. What is
// written in these types runs unchanged with lanes_four.cl.

typedef double Lanes;
typedef float FloatLanes;

#define LANES 1
#define LANE_INDICES 0

ALWAYS_INLINE Lanes widen(FloatLanes values) { return values; }
ALWAYS_INLINE float greatest(FloatLanes values) { return values; }
ALWAYS_INLINE Lanes lanes_at(global const double* at, int step) { return *at; }

ALWAYS_INLINE FloatLanes values_at(Picture picture, int x, int y, int channel) {
  return value_at(picture, x, y, channel);
}
