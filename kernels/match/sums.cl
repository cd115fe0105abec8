// The sum that orders matches, between two packed rows, from true differences. Integer sums are
// exact. Float sums are within 6e-6 of the exact ones, since none adds over 64 terms in a row.

#define PARTIAL_VECTORS 64

typedef global const uint4* Row;

bool sums_floats(int metric) { return metric >= kIntsL2; }

ALWAYS_INLINE uint4 add_narrow(int metric, uint4 sums, uint4 a, uint4 b) {
  const uint4 differing = a ^ b;
  if (metric == kBits) return sums + popcount(differing);
  if (metric == kBitPairs) return sums + (uint4)(popcount(differing.lo | differing.hi), 0, 0);
  const uint4 distances = byte_distances(a, b);
  return add_byte_products(sums, distances, metric == kBytesL2 ? distances : (uint4)(0x01010101u));
}

ALWAYS_INLINE ulong4 add_wide(int metric, ulong4 sums, uint4 a, uint4 b) {
  if (metric == kIntsL1) return sums + convert_ulong4(abs_diff(as_int4(a), as_int4(b)));
  const uint4 low = abs_diff(a & 0xFFFFu, b & 0xFFFFu), high = abs_diff(a >> 16, b >> 16);
  if (metric == kShortsL1) return sums + convert_ulong4(low + high);
  return sums + convert_ulong4(low * low) + convert_ulong4(high * high);
}

ALWAYS_INLINE float4 add_real(int metric, float4 sums, uint4 a, uint4 b) {
  const float4 difference = metric == kIntsL2 ? convert_float4(abs_diff(as_int4(a), as_int4(b)))
                                              : as_float4(a) - as_float4(b);
  return metric == kFloatsL1 ? sums + fabs(difference) : fma(difference, difference, sums);
}

ALWAYS_INLINE ulong narrow_sum(int metric, Row a, Row b, int vectors) {
  uint4 sums = 0;
#pragma unroll 4
  for (int i = 0; i < vectors; ++i) {
    // Integers add in any order, so neighbouring work-items can keep to different cache banks.
    const int at = (i | 3) < vectors ? i ^ (get_local_id(0) & 3) : i;
    sums = add_narrow(metric, sums, a[at], b[at]);
  }
  return sums.x + sums.y + sums.z + sums.w;
}

ALWAYS_INLINE ulong wide_sum(int metric, Row a, Row b, int vectors) {
  ulong4 sums = 0;
  for (int i = 0; i < vectors; ++i) sums = add_wide(metric, sums, a[i], b[i]);
  return sums.x + sums.y + sums.z + sums.w;
}

ALWAYS_INLINE ulong real_sum(int metric, Row a, Row b, int vectors) {
  float4 totals = 0;
  for (int first = 0; first < vectors; first += PARTIAL_VECTORS) {
    const int end = min(first + PARTIAL_VECTORS, vectors);
    float4 sums = 0;
#pragma unroll 4
    for (int i = first; i < end; ++i) sums = add_real(metric, sums, a[i], b[i]);
    totals += sums;
  }
  return as_uint((totals.x + totals.y) + (totals.z + totals.w));
}

// The metric is an argument so that one program serves them all. Each case gets its own loop.
ulong sum_between(int metric, Row a, Row b, int vectors) {
  if (metric == kBytesL2) return narrow_sum(kBytesL2, a, b, vectors);
  if (metric == kFloatsL2) return real_sum(kFloatsL2, a, b, vectors);
  if (metric == kBits) return narrow_sum(kBits, a, b, vectors);
  if (metric == kBitPairs) return narrow_sum(kBitPairs, a, b, vectors);
  if (metric == kBytesL1) return narrow_sum(kBytesL1, a, b, vectors);
  if (metric == kFloatsL1) return real_sum(kFloatsL1, a, b, vectors);
  if (metric == kIntsL2) return real_sum(kIntsL2, a, b, vectors);
  return wide_sum(metric, a, b, vectors);
}
