// bound_strips.cl's arithmetic for bits, 64 at a time, since few CPUs count a vector's bits.
//
// Values: METRIC.

// Of one vector of each.
ulong count_differing(global const ulong* a, global const ulong* b) {
  const ulong low = a[0] ^ b[0], high = a[1] ^ b[1];
  return METRIC == kBits ? popcount(low) + popcount(high) : popcount(low | high);
}

// Vectorised across rows, this would spend longer shuffling than counting.
ALWAYS_INLINE int least_count(global const ulong* query, global const ulong* block, int count,
                              size_t longs) {
  uint least = INT_MAX;
#pragma clang loop vectorize(disable)
  for (global const ulong* row = block; row < block + count * longs; row += longs) {
    uint sum = 0;
#pragma clang loop vectorize(disable) unroll_count(4)
    for (size_t i = 0; i < longs; i += 2) sum += count_differing(query + i, row + i);
    least = min(least, sum);
  }
  return least;
}

// Each query's least sum against `count` rows.
void find_least(float* sums, global const void* queries, int first_query, int query_count,
                global const int* block, int count, size_t words) {
  const size_t longs = words / 2;
  global const ulong* query = (global const ulong*)queries + first_query * longs;
  global const ulong* rows = (global const ulong*)block;
  // Short descriptors get loops of known length, which keep the query in registers.
  for (int i = 0; i < query_count; ++i, query += longs) {
    sums[i] = longs == 2   ? least_count(query, rows, count, 2)
              : longs == 4 ? least_count(query, rows, count, 4)
              : longs == 6 ? least_count(query, rows, count, 6)
              : longs == 8 ? least_count(query, rows, count, 8)
                           : least_count(query, rows, count, longs);
  }
}
