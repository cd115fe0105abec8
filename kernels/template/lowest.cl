// Which of a list of distinct keys are the lowest, found by a whole group, four bits at a time.

#define TALLIES (16 * 16)  // For each digit at each place.
#define BUNCH 4            // Keys that are loaded together.

// Returns the count before.
ALWAYS_INLINE int count_up(local int* count) {
  return GROUP_SIZE == 1 ? (*count)++ : atomic_inc(count);
}

// The keys to keep are those up to `last`, less the `surplus` highest of them.
typedef struct {
  ulong last;
  int surplus;
} Cutoff;

// Counts the digits at `shift` of the keys whose higher digits are those of the cutoff.
void tally_digits(local int* tallies, global const ulong* keys, int count, Cutoff cutoff,
                  int shift) {
  for (int first = own_index(); first < count && cutoff.surplus > 0; first += BUNCH * GROUP_SIZE) {
    ulong bunch[BUNCH];
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) {
      const int index = first + i * GROUP_SIZE;
      bunch[i] = keys[index < count ? index : first];
    }
#pragma unroll
    for (int i = 0; i < BUNCH; ++i) {
      if (first + i * GROUP_SIZE < count && (bunch[i] ^ cutoff.last) >> shift < 16) {
        count_up(&tallies[bunch[i] >> shift & 15]);
      }
    }
  }
}

Cutoff lower_cutoff(Cutoff cutoff, local const int* tallies, int shift) {
  for (int digit = 15; cutoff.surplus > 0 && tallies[digit] <= cutoff.surplus; --digit) {
    cutoff.surplus -= tallies[digit];
    cutoff.last -= 1UL << shift;
  }
  return cutoff;
}

// A key that exactly `wanted` of them, or all, do not pass. It waits for the group's local writes.
ALWAYS_INLINE ulong last_to_keep(global const ulong* keys, int count, int wanted,
                                 local int* tallies) {
  for (int index = own_index(); index < TALLIES; index += GROUP_SIZE) tallies[index] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  Cutoff cutoff = {ULONG_MAX, max(count - wanted, 0)};
  for (int place = 15; place >= 0; --place) {
    tally_digits(tallies + 16 * place, keys, count, cutoff, 4 * place);
    barrier(CLK_LOCAL_MEM_FENCE);
    cutoff = lower_cutoff(cutoff, tallies + 16 * place, 4 * place);
  }
  return cutoff.last;
}
