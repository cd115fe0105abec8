// The terms of any metric on numbers in float32 arithmetic, for bounds. An operand is an int32
// element, or else the bits of a float. A word of a packed row makes WORD_ELEMENTS of them.
//
// Values: METRIC.

#define WORD_ELEMENTS                               \
  (METRIC == kBytesL1 || METRIC == kBytesL2     ? 4 \
   : METRIC == kShortsL1 || METRIC == kShortsL2 ? 2 \
                                                : 1)

Real difference_of(Whole a, Whole b) {
  if (METRIC != kIntsL1 && METRIC != kIntsL2) return bits_as_real(a) - bits_as_real(b);
  // By halves, each of which a float holds exactly.
  return (to_real(a & ~0xFFFF) - to_real(b & ~0xFFFF)) +
         (to_real(a & 0xFFFF) - to_real(b & 0xFFFF));
}

Real add_difference(Real sum, Whole a, Whole b) {
  const Real difference = difference_of(a, b);
  const bool squares =
      METRIC == kBytesL2 || METRIC == kShortsL2 || METRIC == kIntsL2 || METRIC == kFloatsL2;
  return squares ? fma(difference, difference, sum) : sum + fabs(difference);
}
