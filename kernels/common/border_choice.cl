// A border that the request chooses. It follows border.cl.

// In the order of the host's Border.
enum { kBorderConstant = 2, kBorderReplicate, kBorderReflect, kBorderReflect101 };

// The coordinate inside [0, size) that stands for `at`, or -1 for the constant.
ALWAYS_INLINE int inside_for(int at, int size, int border) {
  if (at >= 0 && at < size) return at;
  if (border == kBorderConstant) return -1;
  if (border == kBorderReplicate) return replicate(at, size);
  return border == kBorderReflect ? reflect(at, size) : reflect_101(at, size);
}

// The same for an element of a row of pixels with several channels.
ALWAYS_INLINE int element_inside_for(int at, int length, int channels, int border) {
  if (at >= 0 && at < length) return at;
  const int pixel = (at < 0 ? at - channels + 1 : at) / channels;
  const int inside = inside_for(pixel, length / channels, border);
  return inside < 0 ? -1 : at + (inside - pixel) * channels;
}
