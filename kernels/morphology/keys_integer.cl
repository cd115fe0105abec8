// Integer pixels as unsigned keys, ordered so that the wanted pixel has the least key. Erosion and
// dilation are then the same minimum, which NO_KEY leaves unchanged.
//
// Values: WORD (the bits of one pixel or several), PIXELS (the same as numbers), SIGN_BITS.

#define NO_KEY ((WORD) ~(WORD)0)

typedef union {
  WORD bits;
  PIXELS pixels;
} PixelBits;

WORD key_of(WORD pixels, bool dilate) { return pixels ^ (dilate ? ~SIGN_BITS : SIGN_BITS); }

WORD pixel_of(WORD keys, bool dilate) { return key_of(keys, dilate); }

WORD subtract(WORD a, WORD b) {
  const PixelBits difference = {.pixels = sub_sat((PixelBits){a}.pixels, (PixelBits){b}.pixels)};
  return difference.bits;
}
