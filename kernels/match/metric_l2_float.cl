// Squared L2 on float32, from true differences, so points far from the origin lose nothing.
//
// A float holds the sum of 256 squared bytes exactly. Partial sums are that short, and their total
// is kept as two floats, so descriptors whose values are bytes get exact sums at any length.

typedef Real Partial;
typedef float Lane;    // One lane of a Partial.
typedef float2 Total;  // The rounded sum, and what rounding left out.

Partial accumulate(Partial sum, Whole a, Whole b) {
  const Real difference = bits_as_real(a) - bits_as_real(b);
  return fma(difference, difference, sum);
}

Total total_of(Lane partial) { return (Total)(partial, 0); }

Total add_partial(Total total, Lane partial) {
  const float sum = total.x + partial;
  const float rest = total.y + (fmin(total.x, partial) - (sum - fmax(total.x, partial)));
  const float rounded = sum + rest;
  return (Total)(rounded, rest - (rounded - sum));
}

// An infinite or NaN distance gets the key that never matches.
ulong key_of(Total total) {
  const uint rest = as_uint(total.y + 0.0f);
  const uint ordered_rest = (int)rest < 0 ? ~rest : rest | 0x80000000u;
  return total.x < INFINITY ? upsample(as_uint(total.x), ordered_rest) : ULONG_MAX;
}

float sum_of(ulong key) { return as_float((uint)(key >> 32)); }
