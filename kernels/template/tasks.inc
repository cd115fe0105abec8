// The tasks of template matching, compiled both as OpenCL C and as C++. `template` is a keyword, so
// the template is called the pattern. Pitches count elements.

// What a method sums, before any division.
enum { kSumOfDifferences, kSumOfProducts, kSumOfCentredProducts };

struct Method {
  int sum;
  int is_normed;
};

// An image, a pattern or a mask, of uint8 or float32. A missing mask has no channels.
struct Pixels {
  int is_float;
  int width, height, channels;
  int pitch;
};

// What only the pixels can show to be wrong.
enum { kNoFault, kFlatPattern, kPatternNotFinite, kEmptyMask, kBadWeight };

// The host reads it back.
struct Findings {
  int fault;
  int doubts;       // How many scores the transform could not vouch for.
  int most_doubts;  // If there are more, none is computed again.
};

// The room for either kind of Profile, and for either kind of survey of one channel of a strip of
// the pattern's rows. Only kernels read them.
enum { kProfileBytes = 256, kSurveyBytes = 192 };

struct ProfileTask {
  struct {
    Address pattern, mask, surveys, profile, findings;
  } at;
  struct Pixels pattern, mask;
  struct Method method;
  int strips;
  int most_doubts;
};

// What is correlated. V is a pixel's value, and M its weight in the mask.
enum {
  kFactorValue,          // V
  kFactorSquaredValue,   // V^2
  kFactorWeightedValue,  // M^2 (V - pivot)
  kFactorWeight,         // M
  kFactorSquaredWeight,  // M^2
};

struct DirectTask {
  struct {
    Address image, pattern, mask, sums;
  } at;
  struct Pixels image, pattern, mask;
  int image_factor, pattern_factor;
  int first_channel, channels;  // Those to add up.
  int sums_pitch, sums_rows;
};

// Overlapping tiles of an image, in pairs side by side.
struct FftGrid {
  int width, height;   // Of a tile, and so of the transform.
  int step_x, step_y;  // Between tiles, which is how many sums each one gives.
  int pairs_across, pairs;
};

// Tiles whose columns are transformed: lines in the order [pair][four columns][channel].
struct Columns {
  int quads, channels;
  int line_pitch;
};

struct ColumnsTask {
  struct {
    Address source, mask, pivots, roots, columns, largest;
  } at;
  struct Pixels source, mask;
  struct FftGrid grid;
  struct Columns columns;
  int factor;
  int workers;
};

// Each address of columns is that of the first channel concerned.
struct RowsTask {
  struct {
    Address image, pattern, target, roots;
    Address lines;             // One for each worker, unless they fit local memory.
    Address patterns, totals;  // The workers' own. One channel needs no totals.
  } at;
  struct FftGrid grid;
  struct Columns image, pattern, target;
  int channels;  // How many to add up.
  int workers;
};

struct SumsTask {
  struct {
    Address columns, roots, sums, lines;
  } at;
  struct FftGrid grid;
  struct Columns columns;
  int sums_pitch, sums_rows;
  int is_whole;
  int workers;
};

// The shape of the planes that a pass of variances.cl writes; see variance_planes.cl.
struct Variances {
  int quads, run_pitch;
};

struct VariancesTask {
  struct {
    Address image;                         // Only for the pass down it.
    Address source_means, source_squares;  // Only for the pass across.
    Address means, squares;                // There are means only if the method centres.
  } at;
  struct Pixels image;
  struct Variances source, target;
  int channels;
  int positions;  // Of windows along a line.
  int window;
  int entry_pixels;  // Only for the pass across: the pixels that an entry stands for.
  int blocks_per_item;
};

// A band of rows of the score map. `sums`, `weighted_sums`, `squares` and `products` are
// correlations, with a plane for each channel for the first two.
struct ScoresTask {
  struct {
    Address products, squares, sums, weighted_sums;
    Address sum_table, square_table;           // For exact sums without a mask.
    Address variance_means, variance_squares;  // For real sums.
    Address largest, doubts, findings;         // Likewise.
    Address profile, scores;
  } at;
  struct Method method;
  int width, rows, first_row, scores_pitch;
  int pattern_width, pattern_height, channels;
  int plane_pitch;
  int sum_table_pitch, square_table_pitch;
  struct Variances variances;
  struct FftGrid grid;
};

struct RescoreTask {
  struct {
    Address image, pattern, mask, doubts, findings, scores;
  } at;
  struct Pixels image, pattern, mask;
  struct Method method;
  int scores_pitch;
  int workers;
};

struct PeaksTask {
  struct {
    Address scores;
    Address bests;         // A key for each cell.
    Address found, total;  // The peaks' keys, and how many.
    // The same for the best of them, in order, and what is told of those.
    Address chosen, count;
    Address boxes, positions, peak_scores;
  } at;
  int width, height, pitch;
  int pattern_width, pattern_height;
  int radius_x, radius_y;
  int cell_width, cell_height;
  float sign;       // 1 if lower scores are better, and otherwise -1.
  float threshold;  // Times `sign`.
  int most_peaks;
  int workers;
};
