#define PER_WORD ((int)(sizeof(WORD) / sizeof(KEY)))
#define KEY_BITS (8 * (int)sizeof(KEY))
typedef struct { uint x, y; } Minima;
uint word_at(const WORD* words, int first) {
  if (first < 0) return words[0] << 8;
  return first % PER_WORD == 0 ? words[first / PER_WORD] : (uint)(upsample(words[first / PER_WORD + 1], words[first / PER_WORD]) >> first % PER_WORD * KEY_BITS);
}
Minima unpack(const WORD* words, int first) { Minima m = {word_at(words, first), word_at(words, first - 1)}; return m; }
WORD pack(Minima minima) {
  return sizeof(KEY) == 2 ? minima.x : bitselect(minima.y >> 8, minima.x, 0xFF00FF00u);
}
uint least_halves(uint a, uint b) {
  uint result;
  asm("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
}
Minima least(Minima a, Minima b) { Minima m = {least_halves(a.x, b.x), least_halves(a.y, b.y)}; return m; }
