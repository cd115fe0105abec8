// The task of levels.cl, compiled both as OpenCL C and as C++. It follows image/tasks.inc.

struct LevelsTask {
  struct {
    Address image, levels;
    Address chosen;  // If set, the scale and black, as range_scale leaves them.
  } at;
  struct Grid runs;
  struct RowFormat image, levels;
  float scale;
};
