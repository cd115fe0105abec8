// The task of warp.cl, compiled both as OpenCL C and as C++. It follows image/tasks.inc.

struct WarpTask {
  struct {
    Address image, result;
    Address coverage;        // If set.
    Address map, other_map;  // The first is a matrix's rows, 16 bytes apart, for warp_by_matrix.
  } at;
  struct Grid grid, tile;  // Of as many pixels as there are lanes.
  struct RowFormat image, result, coverage, map, other_map;
  int width, height, channels;  // The image's.
  int result_width;
  int is_affine, is_inverse, is_nearest, border;
  float border_values[4];
};
