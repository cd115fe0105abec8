// Float pixels as unsigned keys, ordered so that the wanted pixel has the least key. Erosion and
// dilation are then the same minimum. NaNs come after every number, so one wins only where there is
// no number. Last comes NO_KEY, no pixel at all, which gives the type's extreme finite value.
//
// Values: WORD (a pixel's bits), PIXELS (the same as a number), SIGN_BITS, FRACTION_BITS.

#define NO_KEY (~(WORD)0)
#define LARGEST_FINITE (~SIGN_BITS - FRACTION_BITS - 1)

typedef union {
  WORD bits;
  PIXELS pixel;
} PixelBits;

// In order of sign and magnitude, FRACTION_BITS negative NaNs precede the numbers. Subtracting as
// many wraps them round to the end.
WORD key_of(WORD pixel, bool dilate) {
  const WORD bits = pixel ^ (dilate ? SIGN_BITS : 0);
  const WORD ordered = bits ^ (bits & SIGN_BITS ? NO_KEY : SIGN_BITS);
  return min(ordered - FRACTION_BITS, NO_KEY - 1);
}

WORD pixel_of(WORD key, bool dilate) {
  const WORD ordered = key + FRACTION_BITS;
  const WORD bits = ordered ^ (ordered & SIGN_BITS ? SIGN_BITS : NO_KEY);
  return (key == NO_KEY ? LARGEST_FINITE : bits) ^ (dilate ? SIGN_BITS : 0);
}

WORD subtract(WORD a, WORD b) {
  const PixelBits difference = {.pixel = (PixelBits){a}.pixel - (PixelBits){b}.pixel};
  return difference.bits;
}
