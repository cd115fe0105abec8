// The widest float of a device that has float64. widest_float.cl is its twin.

typedef double WidestFloat;

// convert_double8(), for which most CPUs have no vector instruction. Each half of the integer goes
// into the mantissa of a power of two, so only the last addition rounds.
double8 to_widest_floats(long8 values) {
  const ulong8 bits = as_ulong8(values);
  const double8 high = as_double8((bits >> 32) ^ (as_ulong(0x1p84) | 0x80000000UL));
  const double8 low = as_double8((bits & 0xFFFFFFFFUL) | as_ulong(0x1p52));
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}
