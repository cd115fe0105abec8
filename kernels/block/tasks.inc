// Block matching's task, compiled both as OpenCL C and as C++. Pitches count elements or vectors.

// Costs of whole blocks.
struct BlockLevels {
  int start_accepted_up_to, accepted_below, escape_above;
};

struct BlockTask {
  struct {
    Address first, second;
    Address initial;  // Optional.
    Address flow, costs;
    Address scale;  // Optional: a float that is not 1 if the frames are masks.
  } at;
  int width, height, frame_pitch;
  int columns, flow_pitch, costs_pitch;  // `initial` has the flow's pitch.
  int block_width, block_height;
  int shift_x, shift_y;
  int range_x, range_y;
  int blocks, team;  // Only for tiles: the work-items that search for a block.
  struct BlockLevels levels, mask_levels;
};
