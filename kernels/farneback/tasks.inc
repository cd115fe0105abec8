// Farneback's tasks, compiled both as OpenCL C and as C++. Pitches count elements of the type that
// the kernel reads or writes.

// Target coordinate i lies at source coordinate i * (step + step_rest) + origin. Two floats hold
// the step, because one would be off by 1e-4 pixels at the far side of a frame.
struct Sampling {
  float step, step_rest, origin;
  int source_size;
};

struct ShrinkLayerTask {
  struct {
    Address source, target;
    Address weights;  // A zero, 2 * radius + 1 of them, then zeros: taps + 1 in all.
  } at;
  int width, height;  // Of the target.
  int source_pitch, target_pitch;
  struct Sampling sampling;
  int radius;
  int taps;  // 2 * radius + 2, rounded up to a multiple of 4.
  int rows;  // For each work-item.
};

struct ExpandTask {
  struct {
    Address image, polynomials;
    Address weights;  // (smooth, slope, curve, 0) at distances 0 to POLY_N.
  } at;
  int width, height;
  int image_pitch;
};

// Along one axis: steps count vectors.
struct AverageFlowTask {
  struct {
    Address source, target;
  } at;
  int source_size, target_size;
  int source_step, target_step;
  int lines, source_line_step, target_line_step;
  float gain;
};

struct StartLayerTask {
  struct {
    Address coarser_flow;  // None means zero flow.
    Address first, second;
    Address terms, flow;  // One of the two.
  } at;
  int width, height;
  int coarser_pitch, flow_pitch;
  struct Sampling columns, rows;
  float gain;
};

struct IterateTask {
  struct {
    Address terms, first, second;
    Address weights;           // 2 * radius + 1 of them, then zeros up to `taps`.
    Address next_terms, flow;  // One of the two.
    Address confidence;        // Optional, and only with `flow`.
    Address scale;             // Optional: a float by which the frames are to be multiplied.
  } at;
  int width, height;
  int flow_pitch, confidence_pitch;
  int radius;
  float window_scale;  // Turns the window's sum into its mean.
  int taps;            // The values read for a run of outputs. With weights, a multiple of 4.
  int tile_width;      // A whole number of runs or vectors.
  int reversed;        // Whether to take the tiles from last to first.
};
