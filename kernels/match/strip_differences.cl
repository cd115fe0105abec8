// bound_strips.cl's arithmetic for numbers. Queries lie across the vectors' lanes, so a block's
// least sum needs no shuffling.

#define STRIP_VECTORS (kStripQueries / LANES)
#define ROWS 2     // Compared at once. With STRIP_VECTORS, the sums fill half of AVX2's registers.
#define DEPTH 256  // Elements of each that are unpacked at once.

// A small integer becomes the float 2^23 more than it, which needs no conversion and leaves
// differences exact.
Whole unpack(Whole word, int element) {
  const int bits = 32 / WORD_ELEMENTS;
  const int mask = WORD_ELEMENTS == 4 ? 0xFF : 0xFFFF;
  return WORD_ELEMENTS == 1 ? word : (word >> bits * element & mask) | 0x4B000000;
}

// A NaN sum never matches, so it is passed over.
Real lower(Real least, Real sum) { return sum < least ? sum : least; }

// One work-item turns one strip sideways. The last query fills the places past it.
KERNEL match_transpose(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct TransposeTask));
  const struct TransposeTask task = *(global const struct TransposeTask*)work.task;
  const size_t words = 4 * task.vectors;
  global const int* queries = locate(work, task.at.queries);
  global Whole* transposed = (global Whole*)locate(work, task.at.transposed) +
                             work.group * words * WORD_ELEMENTS * STRIP_VECTORS;
  for (int word = 0; word < words; ++word) {
    int column[kStripQueries];
    for (int i = 0; i < kStripQueries; ++i) {
      column[i] = queries[min(work.group * kStripQueries + i, task.queries - 1) * words + word];
    }
    for (int i = 0; i < WORD_ELEMENTS * STRIP_VECTORS; ++i) {
      *transposed++ = unpack(vload8(i % STRIP_VECTORS, column), i / STRIP_VECTORS);
    }
  }
}

// Eight elements of a row of bytes or shorts.
Whole unpack_lanes(global const int* row, int first) {
  return unpack(WORD_ELEMENTS == 4 ? convert_int8(vload8(0, (global const uchar*)row + first))
                                   : convert_int8(vload8(0, (global const ushort*)row + first)),
                0);
}

void lower_by_rows(Real* least, global const Whole* strip, global const int* const* rows,
                   int elements) {
  Real sums[ROWS * STRIP_VECTORS] = {0};
  for (int first = 0; first < elements; first += DEPTH) {
    const int depth = min(DEPTH, elements - first);
    int unpacked[ROWS][DEPTH];
    for (int at = 0; WORD_ELEMENTS > 1 && at < depth; at += LANES) {
#pragma unroll
      for (int j = 0; j < ROWS; ++j)
        vstore8(unpack_lanes(rows[j], first + at), 0, unpacked[j] + at);
    }
#pragma unroll 4
    for (int at = 0; at < depth; ++at, strip += STRIP_VECTORS) {
#pragma unroll
      for (int i = 0; i < ROWS * STRIP_VECTORS; ++i) {
        const int j = i / STRIP_VECTORS;
        const Whole operand = WORD_ELEMENTS > 1 ? unpacked[j][at] : rows[j][first + at];
        sums[i] = add_difference(sums[i], strip[i % STRIP_VECTORS], operand);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < ROWS * STRIP_VECTORS; ++i) {
    least[i % STRIP_VECTORS] = lower(least[i % STRIP_VECTORS], sums[i]);
  }
}

// Each query's least sum against `count` rows. `queries` were transposed.
void find_least(float* sums, global const void* queries, int first_query, int query_count,
                global const int* block, int count, size_t words) {
  const int elements = words * WORD_ELEMENTS;
  global const Whole* strip = (global const Whole*)queries + (size_t)first_query / LANES * elements;
  Real least[STRIP_VECTORS];
  for (int i = 0; i < STRIP_VECTORS; ++i) least[i] = INFINITY;
  for (int row = 0; row < count; row += ROWS) {
    global const int* rows[ROWS];
    for (int j = 0; j < ROWS; ++j) rows[j] = block + min(row + j, count - 1) * words;
    lower_by_rows(least, strip, rows, elements);
  }
  for (int i = 0; i < STRIP_VECTORS; ++i) vstore8(least[i], i, sums);
}
