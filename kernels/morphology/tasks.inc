// Morphology's task, compiled both as OpenCL C and as C++.

// The values of the protocol's Border.
enum { kBorderIgnore = 1, kBorderConstant, kBorderReplicate, kBorderReflect, kBorderReflect101 };

enum { kKeepResult, kResultMinusOther, kOtherMinusResult };

// Level j of a tile holds the minima of 2^j neighbouring pixels.
enum { kMaxLevels = 6 };

// A part of the structuring element small enough for its pixels to fit in local memory. Each probe
// is an offset into the tile, and the probes of one level stand together.
struct ElementBlock {
  int left, top;  // Relative to the anchor.
  int width, height;
  int levels;
  int level_starts[kMaxLevels + 1];
};

struct MorphologyTask {
  struct {
    Address source, target;
    Address other;  // What `combine` subtracts, or subtracts from.
    Address blocks, probes;
    Address border_value;  // One pixel.
  } at;
  int width, height, channels;
  int pitch;  // Of all three images, in elements.
  int block_count;
  int dilate;
  int border;
  int combine;
};
