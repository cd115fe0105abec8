// Block matching's task, compiled both as OpenCL C and as C++. Pitches count elements or vectors.

struct BlockTask {
  struct {
    Address first, second;
    Address initial;  // Optional.
    Address flow, costs;
  } at;
  int width, height, frame_pitch;
  int columns, flow_pitch, costs_pitch;  // `initial` has the flow's pitch.
  int block_width, block_height;
  int shift_x, shift_y;
  int range_x, range_y;
  int start_accepted_up_to, accepted_below, escape_above;
};
