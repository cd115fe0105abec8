// Each query's one or two nearest rows in each slice, for GPUs, if every bound is exact and every
// row is permitted. They then lie in the k blocks with the least keys, so nothing needs sorting,
// and a few work-items are enough for a query.
//
// Values: TEAM (those work-items).

ulong2 least_two(ulong2 least, ulong key) {
  return (ulong2)(min(least.x, key), min(least.y, max(least.x, key)));
}

// The whole group calls it.
ALWAYS_INLINE ulong2 least_of_team(local ulong2* places, ulong2 own) {
  places[get_local_id(0)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  ulong2 least = NO_KEY;
#pragma unroll
  for (int member = 0; member < TEAM; ++member) {
    const ulong2 other = places[get_local_id(0) / TEAM * TEAM + member];
    least = least_two((ulong2)(least.x, min(least.y, other.y)), other.x);
  }
  return least;
}

// The least two keys among a member's share of the blocks.
ALWAYS_INLINE ulong2 least_blocks(const Slice* slice, int member) {
  float2 least = INFINITY;
  int2 best = 0;
  for (int start = member; start < slice->blocks; start += BATCH * TEAM) {
    float bounds[BATCH];
    load_bounds(bounds, slice, start, TEAM);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const int block = start + i * TEAM;
      best.y = bounds[i] < least.x ? best.x : bounds[i] < least.y ? block : best.y;
      best.x = bounds[i] < least.x ? block : best.x;
      least = (float2)(fmin(least.x, bounds[i]), fmin(least.y, fmax(least.x, bounds[i])));
    }
  }
  return (ulong2)(least.x < INFINITY ? block_key(slice, best.x, least.x) : NO_KEY,
                  least.y < INFINITY ? block_key(slice, best.y, least.y) : NO_KEY);
}

// The whole group calls it. A team whose list is not wanted writes nothing.
ALWAYS_INLINE void make_list(local ulong2* of_blocks, local ulong2* of_rows, Work work, int list,
                             bool is_wanted) {
  const int member = get_local_id(0) % TEAM;
  const int lists = ((global const struct SelectTask*)work.task)->lists;
  work.group = min(list, lists - 1);
  const Slice slice = find_slice(work);
  const int k = slice.task.k, shift = slice.task.block_shift;
  const ulong2 blocks = least_of_team(of_blocks, least_blocks(&slice, member));

  ulong2 rows = NO_KEY;
  for (int index = member; index < k << shift; index += TEAM) {
    const ulong block = index >> shift == 0 ? blocks.x : blocks.y;
    if (block < key_limit(&slice))
      rows = least_two(rows, row_key(&slice, slot_of(&slice, block) + index % (1u << shift)));
  }
  rows = least_of_team(of_rows, rows);

  if (list >= lists || !is_wanted) return;
  const int count = min(k, (rows.x < key_limit(&slice)) + (rows.y < key_limit(&slice)));
  global struct Neighbour* found = locate(work, slice.task.at.found);
  if (member < count)
    found[slice.list * k + member] = neighbour_of(&slice, member == 0 ? rows.x : rows.y);
  if (member == 0) *slice.count = count;
}

KERNEL match_nearest_two(global uchar* workspace, global uchar* resident, uint4 launch) {
  local ulong2 of_blocks[GROUP_SIZE], of_rows[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct SelectTask));
#ifdef RUSTICL  // Mesa 22 computes wild addresses if a group's teams take different lists.
  for (int team = 0; team < GROUP_SIZE / TEAM; ++team)
    make_list(of_blocks, of_rows, work, work.group * (GROUP_SIZE / TEAM) + team,
              get_local_id(0) < TEAM);
#else
  make_list(of_blocks, of_rows, work, item_in_task(work) / TEAM, true);
#endif
}
