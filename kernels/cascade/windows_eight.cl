// How classify.cl reads eight neighbouring windows at a time. It follows common/lanes_eight.cl.

typedef uint8 Sum;
typedef long8 Wide;

// PoCL breaks vload8 into narrow loads here, which doubles the time.
typedef struct __attribute__((packed)) {
  uint8 entries;
} Unaligned;

uint8 eight_at(global const uint* entry) { return ((global const Unaligned*)entry)->entries; }

uint8 eight_boxes(global const uint* top, int across, int down) {
  return eight_at(top) - eight_at(top + across) - eight_at(top + down) +
         eight_at(top + down + across);
}

__attribute__((always_inline)) Sum box_sum(global const uint* table, int corner, int across,
                                           int down, int step) {
  const uint8 first = eight_boxes(table + corner, across, down);
  if (step == 1) return first;
  return (uint8)(first.even, eight_boxes(table + corner + 8, across, down).even);
}

Whole sum_as_whole(Sum sum) { return as_int8(sum); }
Wide to_wide(Sum sum) { return convert_long8(sum); }
Real wide_to_real(Wide value) { return convert_float8(value); }

int greatest(Whole value) {
  const int4 four = max(value.lo, value.hi);
  const int2 two = max(four.lo, four.hi);
  return max(two.x, two.y);
}

// Some lane nearly always takes the root's earliest link, so its node need not wait for `branch`.
int first_link(global const struct TreeNode* root, Whole branch) {
  return root->left > root->right ? root->left : root->right;
}

__attribute__((always_inline)) Sum entries_at(global const uint* entry, int step) {
  return step == 1 ? eight_at(entry) : (uint8)(eight_at(entry).even, eight_at(entry + 8).even);
}

// The word whose index has these bits, the highest first. Blends are quicker than a gather.
__attribute__((always_inline)) Whole word_of(global const int* words, Whole four, Whole two,
                                             Whole one) {
  Whole pairs[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) pairs[i] = one ? (Whole)(words[2 * i + 1]) : (Whole)(words[2 * i]);
  return four ? (two ? pairs[3] : pairs[2]) : (two ? pairs[1] : pairs[0]);
}
