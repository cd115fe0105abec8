// The tasks of the kernels for counted tensors, compiled both as OpenCL C and as C++. A `count`
// says how many of `capacity` rows are filled, and may be unset.

enum {
  kSortTile = 2048,   // The keys that a GPU's group sorts.
  kGroupItems = 256,  // What one group merges or copies.
};

// Each group takes `span` values.
struct ScanTask {
  struct {
    Address values, count;
    Address span_sums;
    Address starts;  // If set, gets the sum of the values before each.
    Address kept;    // If set, gets the indices of those that are 1. The rest are 0.
    Address total;
  } at;
  int capacity, span, spans;
};

// A run is the lowest `most` of `span` consecutive keys, in order. Runs lie min(span, most) apart.
struct SortTask {
  struct {
    Address keys, order;  // The runs to merge, or the keys to make runs of.
    Address count;
    Address sorted_keys, sorted_order, sorted_count;
  } at;
  int capacity, most;
  int span;    // Of the runs that it makes, or else of those that it merges.
  int fan_in;  // How many it merges into one.
};

// Rows are copied in pieces of 1, 2, 4, 8 or 16 bytes.
struct GatherTask {
  struct {
    Address source, order, count, target;
  } at;
  int capacity;
  int piece_bytes, row_pieces;
};
