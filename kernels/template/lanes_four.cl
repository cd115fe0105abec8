// Four neighbouring lines in one vector, for CPUs. What is written in these types runs unchanged
// with lanes_one.cl.

typedef double4 Lanes;
typedef float4 FloatLanes;

#define LANES 4
#define LANE_INDICES ((int4)(0, 1, 2, 3))

ALWAYS_INLINE Lanes widen(FloatLanes values) { return convert_double4(values); }

ALWAYS_INLINE float greatest(FloatLanes values) {
  return max(max(values.x, values.y), max(values.z, values.w));
}

ALWAYS_INLINE Lanes lanes_at(global const double* at, int step) {
  return (Lanes)(at[0], at[step], at[2 * step], at[3 * step]);
}

// Neighbours in a row. Those past its end hold anything.
ALWAYS_INLINE FloatLanes values_at(Picture picture, int x, int y, int channel) {
  const size_t index = index_of(picture.layout, x, y, channel);
  const int step = picture.layout.channels;
  if (picture.layout.is_float) {
    global const float* at = (global const float*)picture.start + index;
    return step == 1 ? vload4(0, at) : (float4)(at[0], at[step], at[2 * step], at[3 * step]);
  }
  global const uchar* at = (global const uchar*)picture.start + index;
  return convert_float4(step == 1 ? convert_int4(vload4(0, at))
                                  : (int4)(at[0], at[step], at[2 * step], at[3 * step]));
}
