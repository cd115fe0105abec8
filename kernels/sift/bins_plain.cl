// A histogram that one work-item of a CPU fills by itself.

#define TEAM 1

typedef float Bin;

ALWAYS_INLINE void add_to_bin(local Bin* bin, float value) { *bin += value; }

ALWAYS_INLINE void add_to_bins(local Bin* first, float2 values) {
  vstore2(vload2(0, first) + values, 0, first);
}

ALWAYS_INLINE float sum_of(Bin bin) { return bin; }
