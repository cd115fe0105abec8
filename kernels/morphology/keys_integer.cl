// Integer pixels as unsigned keys, ordered so that the wanted pixel has the least key. Erosion and
// dilation are then the same minimum, which KEY_MAX leaves unchanged.
//
// Values: PIXEL, PIXEL_MIN, KEY, KEY_MAX.

KEY key_of(PIXEL pixel, bool dilate) { return (pixel - PIXEL_MIN) ^ (dilate ? KEY_MAX : 0); }

PIXEL pixel_of(KEY key, bool dilate) { return (key ^ (dilate ? KEY_MAX : 0)) + PIXEL_MIN; }

PIXEL subtract(PIXEL a, PIXEL b) { return clamp(a - b, PIXEL_MIN, PIXEL_MIN + KEY_MAX); }
