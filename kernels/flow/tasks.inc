// The tasks that make a flow field compact, compiled both as OpenCL C and as C++. Pitches count
// elements or vectors. Everything about confidence is optional.

enum { kVectorsFloat32, kVectorsFloat16, kVectorsInt16 };

// Makes a grid of results, or a column of them for points.
struct ResampleTask {
  struct {
    Address flow, confidence;
    Address vectors, confidences;
    Address points;  // Inside the field.
  } at;
  int width, height, flow_pitch, confidence_pitch;
  int columns, rows, vectors_pitch, confidences_pitch;
  int cell_size;
  int vector_type;
};

// The sums over part of a region.
struct RegionPart {
  float x, y, speed, confidence;
  float top_speed;
  int fast;
};

// The addresses are of this region's own corner, parts and results.
struct RegionTask {
  struct {
    Address flow, confidence;
    Address parts;
    Address statistics, mean_confidence;
  } at;
  int width, height, flow_pitch, confidence_pitch;
  int parts;
  float speed_threshold;
};
