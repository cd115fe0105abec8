// minima.cl for bytes, where NVIDIA's compute capability 9.0 finds two 16-bit minima at once. Each
// key is the top of a half of a register.

#define PER_WORD 4
#define KEY_BITS 8

typedef struct {
  uint even, odd;
} Minima;

Minima unpack(const uint* words, int first) {
  words += first / 4;
  const uint word = first % 4 == 0 ? words[0] : upsample(words[1], words[0]) >> first % 4 * 8;
  return (Minima){word << 8, word};
}

uint pack(Minima minima) { return bitselect(minima.odd, minima.even >> 8, 0x00FF00FFu); }

uint least_halves(uint a, uint b) {
  uint result;
  asm("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
}

Minima least(Minima a, Minima b) {
  return (Minima){least_halves(a.even, b.even), least_halves(a.odd, b.odd)};
}
