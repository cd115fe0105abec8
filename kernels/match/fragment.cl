// A fragment is one operand of a matrix unit: a chunk of four vectors from each of eight rows.
//
// Values: METRIC (kBytesL2, kBits or kFloatsL2).

#define CHUNK_VECTORS 4

// Its rows are four adjacent pairs, `pair_stride` apart.
typedef struct {
  Operand operand;
  int first_row, pair_stride, chunk;
} FragmentPlace;

// Zeros past the end of the descriptor.
uint4 fragment_vector(FragmentPlace place, int row, int part) {
  const int vector = place.chunk * CHUNK_VECTORS + part;
  if (vector >= place.operand.vectors) return 0;
  return vector_at(place.operand, place.first_row + row / 2 * place.pair_stride + row % 2, vector);
}
