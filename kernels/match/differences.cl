// Any metric in float32 arithmetic, for bounds. A word of a packed row is unpacked into
// WORD_ELEMENTS operands, and accumulate() adds one pair of operands' term to a sum.
//
// Values: METRIC.

#define WORD_ELEMENTS                               \
  (METRIC == kBytesL1 || METRIC == kBytesL2     ? 4 \
   : METRIC == kShortsL1 || METRIC == kShortsL2 ? 2 \
                                                : 1)

// A small integer becomes the float 2^23 more than it, which needs no conversion and leaves
// differences exact.
Whole unpack(Whole word, int element) {
  const int bits = 32 / WORD_ELEMENTS;
  const int mask = WORD_ELEMENTS == 4 ? 0xFF : 0xFFFF;
  return WORD_ELEMENTS == 1 ? word : (word >> bits * element & mask) | 0x4B000000;
}

Real difference_of(Whole a, Whole b) {
  if (METRIC != kIntsL1 && METRIC != kIntsL2) return bits_as_real(a) - bits_as_real(b);
  // By halves, since a - b could overflow.
  return fma(to_real((a >> 16) - (b >> 16)), 65536.0f, to_real((a & 0xFFFF) - (b & 0xFFFF)));
}

Real accumulate(Real sum, Whole a, Whole b) {
  const Whole differing = a ^ b;
  if (METRIC == kBits) return sum + to_real(popcount(differing));
  if (METRIC == kBitPairs)
    return sum + to_real(popcount((differing | differing >> 1) & 0x55555555));
  const Real difference = difference_of(a, b);
  const bool squares =
      METRIC == kBytesL2 || METRIC == kShortsL2 || METRIC == kIntsL2 || METRIC == kFloatsL2;
  return squares ? fma(difference, difference, sum) : sum + fabs(difference);
}

// A NaN sum never matches, so it is passed over.
Real lower(Real least, Real sum) { return sum < least ? sum : least; }
