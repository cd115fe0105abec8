// Morphology's tasks, compiled both as OpenCL C and as C++. Channels stay interleaved, so x and
// pitches count elements, and a pixel's neighbour is `channels` of them away.

// The values of the protocol's Border.
enum { kBorderIgnore = 1, kBorderConstant, kBorderReplicate, kBorderReflect, kBorderReflect101 };

// What a task stores: keys for a later step, or pixels, alone or combined with another image.
enum Store {
  kStoreKeys,
  kStoreResult,
  kStoreComplement,
  kStoreResultMinusOther,
  kStoreOtherMinusResult,
  kStoreOtherAndComplement,
};

struct MorphologySource {
  int width, height, channels;
  int pitch;
  int left, top;  // Where the probe (0, 0) of the first output falls.
  int border;
};

struct MorphologyTarget {
  int width, height;
  int pitch, other_pitch;
  int dilate;
  int store;
};

struct Probe {
  int x, y;
};

// A rectangle of a target whose probes all fall inside the source. The rest is the frame.
struct Interior {
  int left, top, width, height;
};

struct MorphologyTilesTask {
  struct {
    Address source, target, other;
    Address partial;       // Keys to start from, laid out like the target.
    Address border_value;  // A word of pixels.
    Address probes;
  } at;
  struct MorphologySource source;
  struct MorphologyTarget target;
  struct Interior interior;
  int frame_groups;  // They come first, since they wait longest.
  int probe_count;   // Even.
};

// The minima of `span` cells, which is at most four times the last level's.
struct MorphologyLevel {
  int span;
  int probe_count;  // Even.
};

struct MorphologyLocalTask {
  struct {
    Address source, target, other;
    Address border_value;
    Address levels, probes;  // Not for a rectangle.
  } at;
  struct MorphologySource source;
  struct MorphologyTarget target;
  int tile_width, tile_height;  // Of a tile's outputs.
  int tile_pitch, tile_rows;    // With its surroundings. This pitch counts words.
  int window;                   // The image's rows whose minima make one of a tile's.
  int length;                   // The cells that its keys are then widened to.
  int stride;                   // The elements from one cell to the next, within a tile.
};

enum { kStepLoads, kStepWidens, kStepCollects };

// A step of engine/ops/morphology/steps.h, with probes first to end - 1. Before each part's steps
// comes one that loads the source, from its only probe on.
struct MorphologyStep {
  int kind;
  int first, end;
  int extra_width, extra_height;
};

struct MorphologyStripsTask {
  struct {
    Address source, target, other;
    Address border_value;
    Address probes, steps;
    Address planes;   // Three for each worker.
    Address columns;  // A plane's pitch of ints for each worker.
  } at;
  long plane_size;
  struct MorphologySource source;
  struct MorphologyTarget target;
  int step_count;
  int workers;
  int tile_width, tile_height;
  int plane_pitch;
  int joined_rows;  // A step takes this many of a plane's rows as one.
};
