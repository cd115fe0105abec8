// The filters' tasks, compiled both as OpenCL C and as C++. They follow image/tasks.inc.

enum {
  kBlock = 8,       // The outputs that a GPU's work-item sums at once, along either axis.
  kTileSpan = 512,  // The elements of a tile's row, with its halo.
  kMostHalo = 192,  // Of a tile or a strip: rows, or elements of a row, on each side.
  kStripElements = 2048,
  kStripRows = 32,
  kPlaneBands = 32,  // The bits of a word.
};

struct BorderTask {
  struct {
    Address image, padded;
  } at;
  struct Grid runs;
  struct RowFormat image, padded;
  int height, channels, border;
  int left, top;  // The margins, in elements and rows. The left one is a whole number of runs.
};

struct SeparableTask {
  struct {
    Address image, result;
    Address row_weights, column_weights;  // Symmetric, and followed by kBlock more of anything.
    Address zeros;                        // A row of the constant border.
  } at;
  struct RowFormat image, result;
  int height, channels, border;
  int radius_x, radius_y;
  int tile_elements;
  int taps;     // Of a plain pass.
  float scale;  // Of the sum.
};

struct BoxTask {
  struct {
    Address table;  // Its entry at the first window's top left.
    Address result;
  } at;
  struct Grid runs;
  struct RowFormat table, result;
  int window_elements, window_rows, area;
};

struct MedianTask {
  struct {
    Address padded;  // Its element at the first window's top left.
    Address planes, result;
  } at;
  struct Grid grid;
  long padded_pitch, result_pitch;
  int padded_rows, height, channels, size;
  int band_rows;    // Of a band of the planes, or of a histogram's strip.
  int plane_pitch;  // In words.
};
