// Matching's tasks, compiled both as OpenCL C and as C++.
//
// A search cuts the train rows into blocks. One kernel finds, for each query and block, a bound
// that no row of the block can be nearer than. Another measures the rows of only those blocks that
// could hold a match. Bounds decide the speed, and never the answer.

// What is summed over two descriptors. Shorts are unsigned, and ints are signed.
enum MetricId {
  kBytesL1,
  kBytesL2,
  kShortsL1,
  kShortsL2,
  kIntsL1,
  kBits,
  kBitPairs,
  // From here on, a sum is the bits of a float32. They order as its value does.
  kIntsL2,
  kFloatsL1,
  kFloatsL2,
};

enum {
  // A key holds a sum, which is under 2^44, above the row's slot in its slice.
  kLeastSlotBits = 20,
  // The queries that a GPU's work-group or warp bounds together, and a CPU's strip.
  kTileQueries = 64,
  kStripQueries = 32,
  // The blocks that a work-group bounds together, and a warp.
  kTileBlocks = 16,
  kWarpBlocks = 8,
};

// Makes packed rows: whole uint4 vectors, with zeros after the descriptor. For kBitPairs, the two
// bits of a pair move to the same place in the two halves of their vector.
struct PackTask {
  struct {
    Address source;
    Address indices;  // If set, the source is packed already, and these are the rows to take.
    Address rows;
    Address weights;  // If set, gets each row's sum against zeros, for scores.cl.
    Address count;
  } at;
  int rows, vectors, length_bytes;
  int row_lanes;  // The work-items that share a row: a power of two.
  int metric;
  uint flip;  // The bits to invert in each word.
};

// Turns queries sideways for strip_differences.cl.
struct TransposeTask {
  struct {
    Address queries;
    Address transposed;  // [strip][element][query of the strip]
  } at;
  int queries, vectors;
};

// One run of rows against all of a search's queries.
struct BoundTask {
  struct {
    Address queries, query_weights, rows, row_weights;
    Address bounds;                  // float [query][bounds_pitch], from the run's first block.
    Address query_count, row_count;  // If they are counted.
  } at;
  int first_query;  // Among those that are counted.
  int queries, rows, vectors;
  int block_rows;
  int stripe_blocks;  // The blocks that one group, warp or strip goes through.
  int bounds_pitch;
  float shrink;         // Turns a rounded sum into a bound.
  float weight_shrink;  // The same for rounded products.
};

// Consecutive packed rows. A search's runs are in order of position, and each starts a new block.
struct Run {
  struct {
    Address rows;
    Address mask;  // If set, uchar [query][mask_pitch], from the run's first row.
  } at;
  int rows, first_block, first_position, mask_pitch;
};

struct Neighbour {
  ulong sum;
  int position;
};

// A search's blocks are cut into slices, and each query gets a list for each slice.
struct SelectTask {
  struct {
    Address queries, runs;
    Address bounds;   // If unset, every bound is zero.
    Address skipped;  // If set, for each query the first and the end of the positions to leave out.
    Address starts;   // If set, each list's first place, and the next one's. Otherwise each has k.
    Address counts;   // [slice][counts_pitch], for each query.
    Address found;    // The lists' places.
    Address query_count, row_count;  // If they are counted. There is then one run, at position 0.
  } at;
  ulong max_sum;
  int metric, vectors;
  int first_query;  // Everything but the bounds is indexed from the search's own first.
  int runs;
  int slot_bits, block_shift, blocks, bounds_pitch;
  int slice_blocks, slices, counts_pitch;
  int lists;  // The task's queries times the slices.
  int k;
};

// The lists that a SelectTask left.
struct ListShape {
  int slices, counts_pitch, k;
};

// Gives each query `places` candidates, and flags those that are matches.
struct JudgeTask {
  struct {
    Address query_count;
    Address counts, found;
    Address back_counts, back_found;  // If set, each row's nearest queries, to cross-check.
    Address flags, queries, images, rows, distances;
  } at;
  ulong max_sum;
  ulong ratio_mantissa;  // 53 bits, or 0 for no ratio test.
  int ratio_exponent;
  int metric, takes_root;
  int queries, places;
  int image;
  struct ListShape lists, back_lists;
};

// One run's columns of the distance matrix.
struct DistanceTask {
  struct {
    Address queries, rows, mask, distances;
  } at;
  int metric, vectors;
  int queries, rows;
  int mask_pitch, distances_pitch;
  int take_root;
};
