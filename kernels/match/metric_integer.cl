// Squared L2 and Hamming distance on bytes, four to a word. Sums of 4096 bytes fit an int.
//
// Values: IS_HAMMING.

typedef Whole Partial;
typedef int Lane;  // One lane of a Partial.
typedef uint Total;

Partial accumulate(Partial sum, Whole a, Whole b) {
  if (IS_HAMMING) return sum + popcount(a ^ b);
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8) {
    const Whole difference = (a >> shift & 255) - (b >> shift & 255);
    sum += difference * difference;
  }
  return sum;
}

Total total_of(Lane partial) { return partial; }

Total add_partial(Total total, Lane partial) { return total + partial; }

ulong key_of(Total total) { return total; }

float sum_of(ulong key) { return (uint)key; }
