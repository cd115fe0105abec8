// A fragment is one operand of a matrix unit: a chunk of four vectors from each of eight rows.
//
// Values: METRIC (kBytesL2, kBits, kBitPairs or kFloatsL2).

#define WARP 32
#define FRAGMENT_ROWS 8
#define CHUNK_VECTORS 4

// The way that NVIDIA's matrix units divide a product among a warp's work-items.
int query_lane(void) { return get_local_id(0) % QUERY_LANES; }
int own_block(void) { return get_local_id(0) % WARP / QUERY_LANES; }

typedef struct {
  Operand operand;
  int first_row, row_stride, chunk;
} FragmentPlace;

// Past the end of the descriptor, its last vector stands in. One operand must then be zeroed.
uint4 fragment_vector(FragmentPlace place, int row, int part) {
  const int vector = min(place.chunk * CHUNK_VECTORS + part, place.operand.vectors - 1);
  return *vector_at(place.operand, place.first_row + row * place.row_stride, vector);
}

// The parity of each pair of bits. With it as a third bit, any two pairs that differ do so in
// exactly two bits, so the product of bit pairs is that of their bits plus that of their parities.
uint2 pair_parities(uint4 bits) { return bits.lo ^ bits.hi; }
