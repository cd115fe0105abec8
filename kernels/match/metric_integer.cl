// Squared L2 and Hamming distance on bytes, four to a word. Sums of 4096 bytes fit a uint.
//
// Values: IS_HAMMING.

typedef uint Partial;
typedef uint Total;

Partial accumulate(Partial sum, uint a, uint b) {
  if (IS_HAMMING) return sum + popcount(a ^ b);
  const int4 difference = convert_int4(as_uchar4(a)) - convert_int4(as_uchar4(b));
  const int4 square = difference * difference;
  return sum + square.x + square.y + square.z + square.w;
}

Total add_partial(Total total, Partial partial) { return total + partial; }

ulong key_of(Total total) { return total; }

float sum_of(ulong key) { return (uint)key; }
