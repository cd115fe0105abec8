// The task of connected components, compiled both as OpenCL C and as C++. It follows
// image/tasks.inc.
//
// The mask is cut into bands: rows, or for 8-connectivity pairs of rows. A word is 64 columns of a
// band, with a bit for each pixel of its top row and of its bottom row. A node is a run of columns
// in a word that each have a pixel, and so are connected. Nodes are numbered by their first
// columns, in reading order, and a component's root is its least. So roots are in the order of
// OpenCV's labels.

enum {
  kWordPixels = 64,
  kWordNodes = kWordPixels / 2,
  kTileWords = 8,
  kTileBands = 32,
};

enum { kSumX, kSumY, kSumXX, kSumYY, kSumXY, kSumValue, kSums };

// What is known of one label. Everything is an integer, so no order of adding changes it.
struct Tally {
  int area, left, top, right, bottom;  // The box's last pixels are inside it.
  int least, greatest;                 // Of the second image, as ordered bits.
  uint sums[kSums][2];                 // The low half first.
};

struct ComponentsTask {
  struct {
    Address mask, image;
    Address words, parents;
    Address roots, root_counts, starts, total;  // For each word, which nodes are roots, and so on.
    Address tallies, label_count, flags;        // From label 0, which is the background.
    Address order, count;                       // The labels that are kept.
    Address stats, boxes, centers, labels, filtered;
  } at;
  struct Grid words, runs;
  struct RowFormat mask, image, stats, labels, filtered;
  int width, height, band_rows;
  int is_inverted;  // Whether components are of the mask's zeros.
  int keeps_rest;   // Whether `filtered` has 255 for the pixels that are in none.
  int min_area, max_area, clears_border;
  int has_background, has_moments, sums_values;
  int capacity, workers;
};
