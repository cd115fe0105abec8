// Each query's k nearest rows in each slice, best first.
//
// About k blocks with the lowest bounds are measured first. That usually finds the answer, and then
// hardly any other block has a bound below the k-th key. Those that do are measured too.
//
// Values: MAX_K.

typedef struct {
  int count;
  ulong keys[2 * MAX_K + GROUP_SIZE];
} List;

// Bitonic sorting, in the form whose every exchange puts the smaller key first, so that it suits
// any count. The whole group calls it.
ALWAYS_INLINE void sort_keys(local ulong* keys, int count) {
  for (int size = 2, stride = 1; size < 2 * count;) {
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
  }
}

// A key that the keys of at least k blocks are below, and of not many more: the blocks are dealt
// into piles, and the k-th lowest of the piles' least keys is taken.
ALWAYS_INLINE ulong first_limit(const Slice* slice, local ulong* keys) {
  const int piles = max(2 * slice->task.k, GROUP_SIZE);
  for (int pile = get_local_id(0); pile < piles; pile += GROUP_SIZE) {
    ulong least = NO_KEY - 1;
#pragma unroll 4
    for (int block = pile; block < slice->blocks; block += piles) {
      least = min(least, block_key(slice, block));
    }
    keys[pile] = least;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_keys(keys, min(piles, slice->blocks));
  return keys[slice->task.k - 1] + 1;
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

  for (int round = 0; round < 2; ++round) {
    for (int first = 0; first < slice.blocks; first += QUEUE_SIZE) {
      const int slots = queue_blocks(&slice, &queue, first, round == 0 ? 0 : split,
                                     round == 0 ? min(split, limit) : limit);
      for (int index = 0; index < slots; index += GROUP_SIZE) {
        const ulong key = index + lane < slots ? queued_key(&slice, &queue, index + lane) : NO_KEY;
        if (key < limit) list.keys[take_place(&list.count)] = key;
        limit = trim(&list, 2 * k, k, limit);
      }
    }
    limit = trim(&list, 0, k, limit);
  }

  global struct Neighbour* found = locate(slice.work, slice.task.at.found);
  for (int place = lane; place < list.count; place += GROUP_SIZE) {
    found[slice.list * k + place] = neighbour_of(&slice, list.keys[place]);
  }
  if (lane == 0) *slice.count = list.count;
}
