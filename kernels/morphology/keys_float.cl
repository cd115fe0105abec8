// Float pixels as unsigned keys, ordered so that the wanted pixel has the least key. Erosion and
// dilation are then the same minimum. NaN comes after every number, so it wins only where there is
// none. Last comes KEY_MAX, no pixel at all, which gives the type's extreme finite value.
//
// Values: PIXEL, PIXEL_MAX, KEY, KEY_MAX.

#define SIGN_BIT (KEY_MAX - KEY_MAX / 2)
#define NAN_KEY (KEY_MAX - 1)

typedef union {
  PIXEL pixel;
  KEY bits;
} PixelBits;

KEY key_of(PIXEL pixel, bool dilate) {
  const PixelBits value = {.pixel = dilate ? -pixel : pixel};
  if (isnan(pixel)) return NAN_KEY;
  return value.bits & SIGN_BIT ? ~value.bits : value.bits | SIGN_BIT;
}

PIXEL pixel_of(KEY key, bool dilate) {
  const PixelBits value = {.bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key};
  const PIXEL least = key == KEY_MAX ? PIXEL_MAX : value.pixel;
  return dilate ? -least : least;
}

PIXEL subtract(PIXEL a, PIXEL b) { return a - b; }
