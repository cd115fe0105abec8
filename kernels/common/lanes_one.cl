// Arithmetic on one pixel at a time, for kernels whose work-items are the GPU's lanes. Mathematics
// that is written in these types runs unchanged with lanes_eight.cl.

typedef float Real;
typedef int Whole;  // Also the result of a comparison.

Whole to_whole(Real value) { return (int)value; }
Real bits_as_real(Whole bits) { return as_float(bits); }
Real to_real(Whole value) { return value; }
