// The tasks of geometric verification, compiled both as OpenCL C and as C++.
//
// A pair's matches are five planes of floats: x and y in the first image and in the second, each
// moved to its mean and scaled to a mean distance of about 1, and a weight. Models map those.

enum { kSimilarity = 1, kAffine, kHomography, kFundamental };

enum {
  kPlanes = 5,
  kGroupDraws = 32,  // The samples that one group draws.
  kMostRounds = 12,
  kCandidates = 4,   // The hypotheses that are refined.
  kCrowdCells = 12,  // Along the longer side of an image.
};

// What is known of a pair's matches.
struct Survey {
  float centres[4];
  float scales[2];
  float weight;  // Of all of them.
  int count;
  int first_fault;  // The first that is not finite, or INT_MAX.
  int off_plane;    // How many the dominant plane leaves out.
  // The most inliers that a hypothesis of each round had, for the model and for a dominant plane.
  int most_inliers[2][kMostRounds];
};

// Its score is 0 if it is none. Inliers are weighted.
struct Hypothesis {
  float score, inliers;
  float matrix[9];
};

struct PrepareTask {
  struct {
    Address first, second;            // Rows that begin with x and y.
    Address first_rows, second_rows;  // If set, which rows are matched.
    Address count;
    Address planes, survey;
    Address slots;                 // Two hash tables, of an index and a tally each.
    Address own_slots;             // Each match's slot in both.
    Address points, other_points;  // If set, they get the matched rows' x and y.
  } at;
  int capacity, first_pitch, second_pitch, plane_pitch;
  int workers;       // The groups that tally each image's points.
  float crowd_cell;  // In pixels, or 0 if crowding does not matter.
};

struct ModelTask {
  struct {
    Address planes, survey;
    Address hypotheses;  // One for each group of draws.
    Address refined;
    Address plane;   // For a fundamental matrix, the dominant plane's refined homography.
    Address listed;  // Room for an index of each match.
    Address matrix, inliers, plane_matrix, counts;
  } at;
  int model, plane_pitch;
  int is_of_plane;    // Whether it is the search for that plane.
  int uses_parallax;  // Whether hypotheses come from that plane and two matches off it.
  // Whether every other sample is of two matches, for a model that is likely to be near a
  // similarity. Those find a small share of inliers far sooner, and refining does the rest.
  int tries_similarities;
  int round, first_hypothesis, hypotheses, candidates, max_draws;
  int min_inliers;
  float threshold;    // In pixels.
  float log_failure;  // Of 1 - confidence.
};
