// Work that a whole group shares. On a CPU a group is one work-item, whose loops are then plain
// ones.

int own_index(void) { return GROUP_SIZE == 1 ? 0 : get_local_id(0); }

// The sum of the values of the work-items before this one, and that of all. The whole group calls
// it, with GROUP_SIZE places.
ALWAYS_INLINE int2 scan_group(local int* sums, int value) {
  if (GROUP_SIZE == 1) return (int2)(0, value);
  int sum = value;
  for (int step = 1; step < GROUP_SIZE; step *= 2) {
    sums[own_index()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += own_index() >= step ? sums[own_index() - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sums[own_index()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int total = sums[GROUP_SIZE - 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  return (int2)(sum - value, total);
}
