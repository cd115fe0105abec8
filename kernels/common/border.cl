// Maps a coordinate outside [0, size) to the one inside that stands for it, however far out it is.

// aaa|abcd|ddd
int replicate(int at, int size) { return clamp(at, 0, size - 1); }

// cba|abcd|dcb
int reflect(int at, int size) {
  if (at >= 0 && at < size) return at;
  const int folded = (at < 0 ? -1 - at : at) % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

// dcb|abcd|cba
int reflect_101(int at, int size) {
  if (at >= 0 && at < size) return at;
  const int period = max(2 * size - 2, 1);
  const int folded = (int)abs(at) % period;
  return folded < size ? folded : period - folded;
}
