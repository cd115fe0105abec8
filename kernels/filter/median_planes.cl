// Medians of small windows, 32 at a time in the bits of a word.
//
// The rows are cut into 32 bands, and a plane's word has one bit of the same place in each band. So
// a window's pixels are neighbouring words. The median's top bit is the majority of the top bits. A
// pixel that disagrees is above or below the median for good, and goes on voting as it did.
//
// Values: TYPE and SIZE, and those of the file that defines Words.

#define BITS (8 * (int)sizeof(ELEMENT))
#define PIXELS (SIZE * SIZE)

// Keys are in the order of the values.
ALWAYS_INLINE Words key_of(Words bits) {
  if (TYPE != kFloat32) return TYPE == kInt16 ? bits ^ 0x8000u : bits;
  return (bits & 0x7FFFFFFFu) > 0x7F800000u ? (Words)(UINT_MAX)
                                            : bits ^ ((0u - (bits >> 31)) | 0x80000000u);
}

ALWAYS_INLINE Words bits_of_key(Words key) {
  return TYPE == kFloat32 ? key ^ (((key >> 31) - 1u) | 0x80000000u) : key_of(key);
}

// Bit j of word i changes places with bit i of word j. The stages may come in any order. Either
// way, this one has most of them work on just BITS words, as the rest are zero or not wanted.
ALWAYS_INLINE void transpose_bits(Words* words, bool to_planes) {
#pragma unroll
  for (int stage = 0; stage < 5; ++stage) {
    const int step = to_planes ? 16 >> stage : 1 << stage;
    const uint low = UINT_MAX / ((1u << step) + 1);
#pragma unroll
    for (int i = 0; i < kPlaneBands; ++i) {
      if (i & step) continue;
      const Words a = words[i], b = words[i + step];
      words[i] = (a & low) | (b & low) << step;
      words[i + step] = (a >> step & low) | (b & ~low);
    }
  }
}

KERNEL filter_split_planes(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MedianTask));
  const struct MedianTask task = *(global const struct MedianTask*)work.task;
  global const uchar* padded = locate(work, task.at.padded);
  global uint* planes = locate(work, task.at.planes);
  const Share share = share_of(task.grid, (struct Grid){TILE_WIDTH, 1}, item_in_task(work));
  for (int x = share.left * WORD_LANES; share.top < share.bottom && x < share.right * WORD_LANES;
       x += WORD_LANES) {
    Words words[kPlaneBands];
#pragma unroll
    for (int band = 0; band < kPlaneBands; ++band) {
      const int y = min(band * task.band_rows + share.top, task.padded_rows - 1);
      words[band] = key_of(load_words((global const ELEMENT*)(padded + y * task.padded_pitch) + x));
    }
    transpose_bits(words, true);
#pragma unroll
    for (int bit = 0; bit < BITS; ++bit)
      store_words_at(words[bit], planes + ((long)share.top * BITS + bit) * task.plane_pitch + x);
  }
}

// Adders count the votes, from the lowest bit up, while the count is compared with a majority.
ALWAYS_INLINE Words majority_of(const Words* votes) {
  Words bits[PIXELS], has_enough = UINT_MAX;
#pragma unroll
  for (int i = 0; i < PIXELS; ++i) bits[i] = votes[i];
#pragma unroll
  for (int level = 0; level < 6; ++level) {
    const int count = PIXELS >> level;
    if (count == 0) continue;
    Words sum = bits[0];
#pragma unroll
    for (int i = 1; i < PIXELS; i += 2) {
      if (i >= count) continue;
      const Words a = bits[i], b = i + 1 < count ? bits[i + 1] : (Words)(0);
      bits[i / 2] = (a & b) | (sum & (a | b));
      sum ^= a ^ b;
    }
    has_enough = (PIXELS / 2 + 1) >> level & 1 ? has_enough & sum : has_enough | sum;
  }
  return has_enough;
}

KERNEL filter_median_planes(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct MedianTask));
  const struct MedianTask task = *(global const struct MedianTask*)work.task;
  global uchar* result = locate(work, task.at.result);
  const Share share = share_of(task.grid, (struct Grid){TILE_WIDTH, 1}, item_in_task(work));
  for (int x = share.left * WORD_LANES; share.top < share.bottom && x < share.right * WORD_LANES;
       x += WORD_LANES) {
    Words votes[PIXELS], is_settled[PIXELS], medians[kPlaneBands];
#pragma unroll
    for (int i = 0; i < PIXELS; ++i) votes[i] = is_settled[i] = 0;
#pragma unroll
    for (int i = 0; i < kPlaneBands; ++i) medians[i] = 0;
#pragma unroll 1
    for (int bit = BITS - 1; bit >= 0; --bit) {
      global const uint* plane = (global const uint*)locate(work, task.at.planes) +
                                 ((long)share.top * BITS + bit) * task.plane_pitch + x;
#pragma unroll
      for (int i = 0; i < PIXELS; ++i) {
        const Words own =
            load_words(plane + (i / SIZE * BITS * task.plane_pitch + i % SIZE * task.channels));
        votes[i] = (votes[i] & is_settled[i]) | (own & ~is_settled[i]);
      }
#pragma unroll
      for (int i = BITS - 1; i > 0; --i) medians[i] = medians[i - 1];
      medians[0] = majority_of(votes);
#pragma unroll
      for (int i = 0; i < PIXELS; ++i) is_settled[i] |= votes[i] ^ medians[0];
    }
    transpose_bits(medians, false);
#pragma unroll
    for (int band = 0; band < kPlaneBands; ++band) {
      const int y = band * task.band_rows + share.top;
      if (y < task.height)
        store_elements(bits_of_key(medians[band]),
                       (global ELEMENT*)(result + y * task.result_pitch) + x);
    }
  }
}
