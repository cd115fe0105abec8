// The running minimum of each key in a word. Each is the top of a register of its own, and what
// lies below it is never cleared, because it cannot change which top is least.
//
// Values: KEY.

#define PER_WORD ((int)(sizeof(WORD) / sizeof(KEY)))
#define KEY_BITS (8 * (int)sizeof(KEY))

typedef struct {
  WORD tops[PER_WORD];
} Minima;

// A word's worth of the keys in `words`, from the key `first` on.
Minima unpack(const WORD* words, int first) {
  Minima minima;
#pragma unroll
  for (int i = 0; i < PER_WORD; ++i) {
    const int key = first + i;
    minima.tops[i] = words[key / PER_WORD] << (PER_WORD - 1 - key % PER_WORD) * KEY_BITS;
  }
  return minima;
}

WORD pack(Minima minima) {
  WORD word = minima.tops[0];
#pragma unroll
  for (int i = 1; i < PER_WORD; ++i)
    word = bitselect(minima.tops[i], word >> KEY_BITS, NO_KEY >> KEY_BITS);
  return word;
}

Minima least(Minima a, Minima b) {
#pragma unroll
  for (int i = 0; i < PER_WORD; ++i) a.tops[i] = min(a.tops[i], b.tops[i]);
  return a;
}
