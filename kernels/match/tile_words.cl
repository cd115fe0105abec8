// bound_tiles.cl's arithmetic in integers, for bits, and for bytes where one instruction takes
// four. An operand is a word.

typedef uint4 Quad;
#define VECTOR_QUADS 1

Quad load_quad(global const uint4* row, int quad) { return row[quad]; }

uint add_bytes(uint sum, uint a, uint b) {
  return METRIC == kBytesL1 ? add_byte_distances(sum, a, b) : add_byte_products(sum, a, b).x;
}

int add_terms(int sum, Quad a, Quad b) {
  if (METRIC == kBits || METRIC == kBitPairs) {
    const uint4 counts = add_narrow(METRIC, 0, a, b);
    return sum + counts.x + counts.y + counts.z + counts.w;
  }
  return add_bytes(add_bytes(add_bytes(add_bytes(sum, a.x, b.x), a.y, b.y), a.z, b.z), a.w, b.w);
}
