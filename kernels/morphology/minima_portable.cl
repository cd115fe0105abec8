// The running minima of each key in a word, in plain OpenCL C. minima_ptx.cl is its twin.
//
// Values: KEYS (a WORD as a vector of keys).

typedef KEYS Minima;

typedef union {
  WORD word;
  KEYS keys;
} KeyBits;

Minima unpack(WORD keys) { return (KeyBits){.word = keys}.keys; }

WORD pack(Minima minima) { return (KeyBits){.keys = minima}.word; }

Minima least(Minima a, Minima b) { return min(a, b); }
