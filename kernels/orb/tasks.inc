// ORB's tasks, compiled both as OpenCL C and as C++. Each level of the pyramid is a uint8 image.

enum {
  kScores = 256,
  kPairs = 256,
  kPatchSide = 31,
};

// A level's tallies of corners: how many have each score, and then how many there are.
enum { kTallies = kScores + 1 };

// A position is y << 16 | x.
struct CornersTask {
  struct {
    Address image;
    Address mask, covered;               // If set, the caller's mask, and one of this level's size.
    Address tallies, positions, scores;  // Of every corner, in no order.
    Address keys, key_count;             // Of those worth ranking.
  } at;
  struct Framing framing;
  int width, height, pitch;
  float scale;  // From this level to the first.
  int border, threshold;
  int shortlist;  // How many of the best by FAST's score to rank, with any that tie.
  int uses_harris, key_capacity, workers;
};

struct Level {
  struct {
    Address image;
    Address keys, count;  // Its chosen corners, unless keypoints are given.
  } at;
  int width, height, pitch;
  float scale;
};

struct DescribeTask {
  struct {
    Address levels, pairs;
    Address keypoints, count, descriptors;
  } at;
  struct Framing framing;
  int levels;
  int given;  // How many keypoints, or 0 to make them from the levels' corners.
  int workers;
};
