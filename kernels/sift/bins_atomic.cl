// A histogram that a GPU's group fills together. Its bins are integers, so the order of the
// additions does not matter. Callers scale their values to fill 32 bits.

#define TEAM 8  // The work-items that share a row of a window.

typedef uint Bin;

ALWAYS_INLINE void add_to_bin(local Bin* bin, float value) {
  atomic_add(bin, convert_uint_rte(value));
}

ALWAYS_INLINE void add_to_bins(local Bin* first, float2 values) {
  add_to_bin(first, values.x);
  add_to_bin(first + 1, values.y);
}
