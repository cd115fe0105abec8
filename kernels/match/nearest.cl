// Each query's k nearest rows in each slice, best first.
//
// About k blocks with the lowest bounds are measured first. That usually finds the answer, and then
// hardly any other block has a bound below the k-th key. Those that do are measured too. A guess
// at the k-th key keeps most rows out of the list, which then needs sorting only once.
//
// Every loop with a barrier runs at least once. PoCL copies all that follows a barrier that might
// be skipped, and would take minutes to compile this.
//
// Values: MAX_K.

#define STEP_SLOTS (2 * GROUP_SIZE)  // Measured between looks at the list's length.

enum Round {
  kBelowGuess,   // The blocks below the split, for rows below the guess.
  kFromGuess,    // If that found too few, the same blocks for their other rows.
  kOtherBlocks,  // Any other block that is below the k-th key.
  kDone,
};

typedef struct {
  int count;
  ulong keys[2 * MAX_K + STEP_SLOTS];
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

// What the bounds say before any row is measured.
typedef struct {
  ulong split;  // The keys of at least k blocks are below it, and of not many more.
  ulong guess;  // The keys of k rows of those blocks are probably below it.
} Outlook;

// The blocks are dealt into piles, and the piles' least keys are sorted. The split is past the k-th
// one's slots, so that if its bound is exact, no other round is needed. The whole group calls it.
ALWAYS_INLINE Outlook survey_blocks(const Slice* slice, local ulong* keys) {
  const int k = slice->task.k, piles = min(max(2 * k, GROUP_SIZE), slice->blocks);
  for (int pile = get_local_id(0); pile < piles; pile += GROUP_SIZE) {
    float least = INFINITY;
    int best = pile;
    for (int start = pile; start < slice->blocks; start += BATCH * piles) {
      float bounds[BATCH];
      load_bounds(bounds, slice, start, piles);
#pragma unroll
      for (int i = 0; i < BATCH; ++i) {
        best = bounds[i] < least ? start + i * piles : best;
        least = bounds[i] < least ? bounds[i] : least;
      }
    }
    keys[pile] = block_key(slice, best, least);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_keys(keys, piles);
  const int block_slots = 1 << slice->task.block_shift;
  const Outlook outlook = {
      piles > k ? keys[k - 1] + block_slots : NO_KEY,
      piles > k && slice->task.at.bounds ? keys[(k + piles) / 2] + block_slots : NO_KEY};
  return outlook;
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

// `limit` is what the round left: the k-th key, or else what it was before.
ALWAYS_INLINE enum Round next_round(enum Round round, Outlook outlook, ulong limit,
                                    ulong farthest) {
  if (round == kBelowGuess && limit == outlook.guess && limit < farthest) return kFromGuess;
  return round != kOtherBlocks && outlook.split < limit ? kOtherBlocks : kDone;
}

KERNEL match_nearest(global uchar* workspace, global uchar* resident, uint4 launch) {
  local List list;
  local Queue queue;
  const Slice slice = find_slice(find_work(workspace, resident, launch, sizeof(struct SelectTask)));
  const int lane = get_local_id(0), k = slice.task.k;
  if (lane == 0) list.count = 0;
  const Outlook outlook = survey_blocks(&slice, list.keys);
  const ulong farthest = key_limit(&slice);

  enum Round round = kBelowGuess;
  ulong limit = min(outlook.guess, farthest);
  int first = 0;
  do {
    const int slots = queue_blocks(&slice, &queue, first, round == kOtherBlocks ? outlook.split : 0,
                                   round == kOtherBlocks ? limit : min(outlook.split, limit));
    const ulong least = round == kFromGuess ? outlook.guess : 0;
    const bool ends_round = first + QUEUE_SIZE >= slice.blocks;
    int index = 0;
    do {
      for (int i = index + lane; i < min(index + STEP_SLOTS, slots); i += GROUP_SIZE) {
        const ulong key = queued_key(&slice, &queue, i);
        if (key < limit && key >= least) list.keys[take_place(&list.count)] = key;
      }
      index += STEP_SLOTS;
      limit = trim(&list, ends_round && index >= slots ? 0 : 2 * k, k, limit);
    } while (index < slots);

    if (ends_round) round = next_round(round, outlook, limit, farthest);
    if (ends_round && round == kFromGuess) limit = farthest;
    first = ends_round ? 0 : first + QUEUE_SIZE;
  } while (round != kDone);

  global struct Neighbour* found = locate(slice.work, slice.task.at.found);
  for (int place = lane; place < list.count; place += GROUP_SIZE) {
    found[slice.list * k + place] = neighbour_of(&slice, list.keys[place]);
  }
  if (lane == 0) *slice.count = list.count;
}
