// What every morphology kernel does at the two ends of a pass: it finds the pixels that stand for
// those outside the source, and fuses a compound operation's last step into its store.

// The coordinate that stands for `at`, or -1 if none does.
int source_coordinate(int at, int size, int border) {
  if (at >= 0 && at < size) return at;
  if (border == kBorderReplicate) return replicate(at, size);
  if (border == kBorderReflect) return reflect(at, size);
  if (border == kBorderReflect101) return reflect_101(at, size);
  return -1;
}

// The same for an element of a row, which keeps its channel.
int source_column(int x, const struct MorphologySource* source) {
  if (x >= 0 && x < source->width) return x;
  if (source->border <= kBorderConstant) return -1;
  const int channels = source->channels;
  const int pixel = (x < 0 ? x - channels + 1 : x) / channels;
  return x +
         (source_coordinate(pixel, source->width / channels, source->border) - pixel) * channels;
}

// The keys of places that no pixel stands for.
WORD outside_keys(int border, global const WORD* border_value, bool dilate) {
  return border == kBorderConstant ? key_of(*border_value, dilate) : NO_KEY;
}

WORD combine(int store, WORD result, WORD other) {
  if (store == kStoreResultMinusOther) return subtract(result, other);
  if (store == kStoreOtherMinusResult) return subtract(other, result);
  if (store == kStoreOtherAndComplement) return other & ~result;
  return store == kStoreComplement ? ~result : result;
}
