// Arithmetic on eight neighbouring pixels at a time, for kernels that fill a CPU's vectors
// themselves. Mathematics that is written in these types runs unchanged with lanes_one.cl.

typedef float8 Real;
typedef int8 Whole;  // Also the result of a comparison.

#define LANES 8
#define LANE_INDICES ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

Whole to_whole(Real value) { return convert_int8(value); }
Real bits_as_real(Whole bits) { return as_float8(bits); }
Real to_real(Whole value) { return convert_float8(value); }

// `line` holds positions first to first + count - 1 of a row. Gives those that lie outside
// [0, size) the value of the nearest one inside.
void replicate_ends(float* line, int first, int count, int size) {
  for (int i = 0; i < -first; ++i) line[i] = line[-first];
  for (int i = size - first; i < count; ++i) line[i] = line[size - first - 1];
}
