// The running minima of each key in a word, for keys of 8 or 16 bits, in NVIDIA's own instructions.
// minima_portable.cl is its twin.
//
// One instruction takes the minima of two 16-bit halves, whose high bytes are then right whatever
// the low ones hold. So bytes are kept twice: in place for the odd ones, and moved up for the even.

typedef uint2 Minima;

Minima unpack(WORD keys) { return (Minima)(keys, keys << 8); }

WORD pack(Minima minima) {
  return sizeof(KEY) == 2 ? minima.x : bitselect(minima.y >> 8, minima.x, 0xFF00FF00u);
}

uint least_halves(uint a, uint b) {
  uint result;
  asm("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
  return result;
}

Minima least(Minima a, Minima b) { return (Minima)(least_halves(a.x, b.x), least_halves(a.y, b.y)); }
