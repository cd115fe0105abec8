// The tasks and tables of the cascade kernels, compiled both as OpenCL C and as C++. Pitches and
// offsets count elements.

// A branch is a vote, or from kLeastLink up a link to node kLinkToFirst - branch.
enum { kLeastLink = 1 << 30, kLinkToFirst = 0x7FFFFFFF };
enum { kIsTilted = 1, kHasThirdBox = 2, kHasLinks = 4 };
enum { kWordBits = 32 };

// A rectangle's corners in a table: one, counted from the window's, and the two sides that leave
// it.
struct WeightedBox {
  int corner, across, down;
  float weight;
};

struct __attribute__((aligned(16))) TreeNode {
  union {
    struct {
      struct WeightedBox boxes[3];
      float threshold;
    } haar;
    struct {
      struct WeightedBox cell;  // The top left one.
      int subset[8];
    } lbp;
  } test;
  int left, right;
  int flags;
};

// Its trees' roots are the nodes from `first` up to `end`.
struct VotingStage {
  int first, end;
  int threshold;
};

// Classifies a grid of windows, `step` pixels apart. The tables' addresses are the first one's.
struct ClassifyTask {
  struct {
    Address sums, squares, tilted;
    Address nodes, stages;
    Address hits;      // A bit for each window, in rows of whole words.
    Address refusals;  // The same, only for tiles.
  } at;
  int pitch;
  int window_width, window_height;
  int stages;
  int columns, rows, step;
};
