// How classify.cl reads one window at a time. It follows common/lanes_one.cl.

typedef uint Sum;
typedef long Wide;

Sum box_sum(global const uint* table, int corner, int across, int down, int step) {
  return table[corner] - table[corner + across] - table[corner + down] +
         table[corner + across + down];
}

Whole sum_as_whole(Sum sum) { return sum; }
Wide to_wide(Sum sum) { return sum; }
Real wide_to_real(Wide value) { return value; }
int greatest(Whole value) { return value; }
int first_link(global const struct TreeNode* root, Whole branch) { return branch; }

Sum entries_at(global const uint* entry, int step) { return *entry; }

// The word whose index has these bits, the highest first.
Whole word_of(global const int* words, Whole four, Whole two, Whole one) {
  return words[4 * four + 2 * two + one];
}
