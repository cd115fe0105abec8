// Each query's k nearest rows in each slice, best first.
//
// About k blocks with the lowest bounds are measured first. That usually finds the answer, and then
// hardly any other block has a bound below the k-th key. Those that do are measured too.
//
// Every loop with a barrier runs at least once. PoCL copies all that follows a barrier that might
// be skipped, and would take minutes to compile this.
//
// Values: MAX_K.

typedef struct {
  int count;
  ulong keys[2 * MAX_K + GROUP_SIZE];
} List;

// Each work-item finds its own key's place by counting. The keys differ.
ALWAYS_INLINE void sort_few_keys(local ulong* keys, int count) {
  const int lane = get_local_id(0);
  const ulong own = keys[lane];
  int place = 0;
#pragma unroll 4
  for (int other = 0; other < count; ++other) place += keys[other] < own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < count) keys[place] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Bitonic sorting, in the form whose every exchange puts the smaller key first, so that it suits
// any count.
ALWAYS_INLINE void sort_many_keys(local ulong* keys, int count) {
  int size = 2, stride = 1;
  do {
    for (int pair = get_local_id(0); 2 * pair < count + stride; pair += GROUP_SIZE) {
      const int low = 2 * pair - (pair & (stride - 1));
      const int high = 2 * stride == size ? low ^ (size - 1) : low + stride;
      if (high >= count) continue;
      const ulong a = keys[low], b = keys[high];
      keys[low] = min(a, b);
      keys[high] = max(a, b);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    size = stride == 1 ? 2 * size : size;
    stride = stride == 1 ? size / 2 : stride / 2;
  } while (size < 2 * count);
}

// The whole group calls it.
ALWAYS_INLINE void sort_keys(local ulong* keys, int count) {
  const bool few = count <= min(GROUP_SIZE, 64);
  sort_few_keys(keys, few ? count : 0);
  sort_many_keys(keys, few ? 0 : count);
}

// A key that the keys of at least k blocks are below, and of not many more: the blocks are dealt
// into piles, and the k-th lowest of the piles' least keys is taken. The limit is past that block's
// slots, so that if its bound is exact, no second round is needed.
ALWAYS_INLINE ulong first_limit(const Slice* slice, local ulong* keys) {
  const int piles = max(2 * slice->task.k, GROUP_SIZE);
  for (int pile = get_local_id(0); pile < piles; pile += GROUP_SIZE) {
    float least = INFINITY;
    int best = pile;
#pragma unroll 4
    for (int block = pile; block < slice->blocks; block += piles) {
      const float bound = bound_of(slice, block);
      best = bound < least ? block : best;
      least = bound < least ? bound : least;
    }
    if (pile < slice->blocks) keys[pile] = block_key(slice, best, least);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_keys(keys, min(piles, slice->blocks));
  if (slice->blocks <= slice->task.k) return NO_KEY;
  return keys[slice->task.k - 1] + (1 << slice->task.block_shift);
}

// Sorts the list and cuts it to k, if it has `enough` keys. Returns the limit that a key must now
// be below to enter. The whole group calls it.
ALWAYS_INLINE ulong trim(local List* list, int enough, int k, ulong limit) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const int count = list->count < enough ? 0 : list->count;
  sort_keys(list->keys, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && count >= k) list->count = k;
  barrier(CLK_LOCAL_MEM_FENCE);
  return count >= k ? list->keys[k - 1] : limit;
}

KERNEL match_nearest(global uchar* workspace, global uchar* resident, uint4 launch) {
  local List list;
  local Queue queue;
  const Slice slice = find_slice(find_work(workspace, resident, launch, sizeof(struct SelectTask)));
  const int lane = get_local_id(0), k = slice.task.k;
  if (lane == 0) list.count = 0;
  const ulong split = first_limit(&slice, list.keys);
  ulong limit = key_limit(&slice);

  bool is_first_round = true;
  int first = 0;
  do {
    const int slots = queue_blocks(&slice, &queue, first, is_first_round ? 0 : split,
                                   is_first_round ? min(split, limit) : limit);
    first += QUEUE_SIZE;
    const bool ends_round = first >= slice.blocks;
    int index = 0;
    do {
      const ulong key = index + lane < slots ? queued_key(&slice, &queue, index + lane) : NO_KEY;
      if (key < limit) list.keys[take_place(&list.count)] = key;
      index += GROUP_SIZE;
      limit = trim(&list, ends_round && index >= slots ? 0 : 2 * k, k, limit);
    } while (index < slots);
    first = ends_round && is_first_round && split < limit ? 0 : first;
    is_first_round &= !ends_round;
  } while (first < slice.blocks);

  global struct Neighbour* found = locate(slice.work, slice.task.at.found);
  for (int place = lane; place < list.count; place += GROUP_SIZE) {
    found[slice.list * k + place] = neighbour_of(&slice, list.keys[place]);
  }
  if (lane == 0) *slice.count = list.count;
}
