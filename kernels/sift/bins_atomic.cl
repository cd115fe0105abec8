// A histogram that a GPU's group fills together. Its bins are integers, so the order of the
// additions does not matter. Callers scale their values to fill 32 bits.
//
// Neighbouring pixels mostly fall in one bin, and additions to one place wait for each other, so a
// bin has several parts.

#define TEAM 8  // The work-items that share a row of a window.
#define PARTS 4

typedef struct __attribute__((aligned(16))) {
  uint parts[PARTS];
} Bin;

ALWAYS_INLINE void add_to_bin(local Bin* bin, float value) {
  atomic_add(bin->parts + own_index() % PARTS, convert_uint_rte(value));
}

ALWAYS_INLINE void add_to_bins(local Bin* first, float2 values) {
  add_to_bin(first, values.x);
  add_to_bin(first + 1, values.y);
}

ALWAYS_INLINE float sum_of(Bin bin) {
  uint sum = 0;
#pragma unroll
  for (int i = 0; i < PARTS; ++i) sum += bin.parts[i];
  return sum;
}
