// The tasks of poses.cl, compiled both as OpenCL C and as C++. They follow image/tasks.inc.

// Takes one pose's scores into the best so far.
struct FoldTask {
  struct {
    Address scores;
    Address best, poses;  // For each pixel of the image, a score and a float4.
  } at;
  struct Grid pixels;
  int best_pitch, scores_width, scores_height, scores_pitch;
  float to_scores[6];  // From the centre's place in the image to its score's, in rows.
  float to_image[6];
  float reach;               // Of a pixel, among the scores.
  float margin_x, margin_y;  // The centre stays this far from the image's outermost pixels.
  float scale, angle, sign;
  int is_first;
};

// Turns peaks of the best scores into their poses, and the boxes around those.
struct PosesTask {
  struct {
    Address all_poses, peaks, count;
    Address boxes, positions, poses;
  } at;
  int width, capacity, pattern_width, pattern_height;
};
