// The tasks that make a flow field compact, compiled both as OpenCL C and as C++. Pitches count
// elements or vectors. Everything about confidence is optional.

enum { kVectorsFloat32, kVectorsFloat16, kVectorsInt16 };

// Where a field's vectors lie in the frame: each at the centre of a block.
struct Blocks {
  int width, height;
  int shift_x, shift_y;
};

// Makes a grid of results, or a column of them for points.
struct ResampleTask {
  struct {
    Address flow, confidence;
    Address vectors, confidences;
    Address points, count;  // In the frame, 16 bytes apart.
  } at;
  int width, height, flow_pitch, confidence_pitch;
  int columns, rows, vectors_pitch, confidences_pitch;
  int cell_size;
  int vector_type;
  struct Blocks blocks;
  int has_whole_points;  // int32 instead of float32.
};

// A region is summed in parts of about this many vectors, up to a number of parts.
enum { kVectorsInPart = 2048, kMostParts = 256 };

// The sums over part of a region.
struct RegionPart {
  float x, y, speed, confidence;
  float top_speed;
  int fast;
};

struct RegionsTask {
  struct {
    Address flow, confidence;
    Address rectangles, count;  // In the frame.
    Address parts;              // [rectangle][most_parts]
    Address statistics, confidences;
  } at;
  int width, height, flow_pitch, confidence_pitch;
  struct Blocks blocks;
  int rectangles, statistics_pitch;
  int most_parts;
  int workers;  // The groups that share a region's parts.
  float speed_threshold;
};
