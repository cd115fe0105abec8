// Sums over a group, in a fixed order, and lists of matches in their own order.

#define MOST_SUMS 54
#define SUM_PITCH (GROUP_SIZE + 1)  // So that a row's sum meets no conflict of banks.

// Replaces each work-item's `count` values by the group's totals. The whole group calls it, with
// count * SUM_PITCH places.
ALWAYS_INLINE void sum_group(local float* table, float* values, int count) {
  if (GROUP_SIZE == 1) return;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < count; ++i) table[i * SUM_PITCH + own_index()] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own_index() < count) {
    local float* row = table + own_index() * SUM_PITCH;
    float4 sums = 0;
    for (int i = 0; i < GROUP_SIZE / 4; ++i) sums += vload4(i, row);
    row[0] = (sums.x + sums.y) + (sums.z + sums.w);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < count; ++i) values[i] = table[i * SUM_PITCH];
}

// Lists the matches that agree with the model, or else those that do not, and returns how many. The
// whole group calls it, with GROUP_SIZE places.
ALWAYS_INLINE int list_matches(global int* listed, local int* sums, const Model* model,
                               const Pair* pair, bool agreeing) {
  const int span = divide_up(pair->count, GROUP_SIZE);
  const int first = own_index() * span, end = min(first + span, pair->count);
  int count = 0;
  for (int i = first; GROUP_SIZE > 1 && i < end; ++i)
    count += agrees(model, pair, match_at(pair, i)) == agreeing;
  const int2 scanned = scan_group(sums, count);
  int place = scanned.x;
  for (int i = first; i < end; ++i) {
    if (agrees(model, pair, match_at(pair, i)) == agreeing) listed[place++] = i;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  return GROUP_SIZE == 1 ? place : scanned.y;
}
