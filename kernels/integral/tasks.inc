// The tasks of the integral kernels, compiled both as OpenCL C and as C++.

enum { kMostChannels = 4 };
enum { kPixelUint8, kPixelUint16, kPixelInt16, kPixelFloat32, kPixelFloat64 };
// Each kind of sum has a range of these.
enum { kStoreInt32, kStoreFloat32, kStoreFloat64, kStoreInt64 };
enum { kStageDiagonals, kStageColumns, kStageTable };

// An image, or a region of one, whose rows are then aligned only for their pixels.
struct Picture {
  int type;
  int width, height, channels;
  int pitch;  // In elements.
};

// tables.cl, upright.cl and tilted.cl say what the edges hold.
struct TableTask {
  struct {
    Address image, table;
    Address columns;
    Address rows;             // Only for upright tables.
    Address lines;            // Only for strips: [tile][line_pitch].
    Address falling, rising;  // Only for tilted ones.
  } at;
  struct Picture image;
  int squared;
  int store;
  int table_pitch, line_pitch;  // In elements.
  int tile_elements, tile_rows;
  int tiles_across, bands;
  int is_scanned_across, is_scanned_down;  // Only for upright tables.
  int halo, stage;                         // Only for tilted tables.
};

struct EdgeScanTask {
  struct {
    Address sums;
  } at;
  int columns, rows;
  int column_stride, row_stride;  // In elements.
  int drift;
  int parts;
};

enum { kCellSideLog2 = 2, kMostCellLevels = 15, kFirstStoredLevel = 2 };

// Levels are those of cells.cl. The child's is one lower on one axis.
struct CellTask {
  struct {
    Address image, cells;
    Address children;  // None if they are not stored.
  } at;
  struct Picture image;
  int level_x, level_y;
  int child_level_x, child_level_y;
  int run;
};

struct StatisticsTask {
  struct {
    Address rectangles, count, sums, means, variances;
    Address sum_table, squared_table;    // For integer images.
    Address image, cells, level_starts;  // For float ones.
  } at;
  struct Picture image;
  int count;
  int store;                                     // Of the means and variances.
  int table_pitch, sum_pitch, statistics_pitch;  // In elements.
  int team;
};
