// Matching's tasks, compiled both as OpenCL C and as C++.

// The most words in one partial sum.
enum { kPartialWords = 256 };

// One query's nearest rows among some of the train rows are a list of k candidates.
struct Candidate {
  ulong key;  // Orders by exact distance.
  int image, row;
};

// One train image. Its rows are cut into slices, each of which fills one list for every query.
struct ScanTask {
  struct {
    Address query, train;
    Address lists;  // [slice][query][k]
  } at;
  int queries, rows;
  int length_bytes;
  int pitch;  // Of both tensors, in uint4s.
  int slice_rows;
  int image;
  int k;
};

struct MergeTask {
  struct {
    Address lists;                    // [list][query][k]
    Address images, rows, distances;  // [query][k]
  } at;
  int queries, lists, k;
  int take_root;
};
