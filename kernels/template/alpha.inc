// The tasks of alpha.cl, compiled both as OpenCL C and as C++. They follow tasks.inc.

// What a pattern's alpha shows. The host reads it back.
struct AlphaSurvey {
  float least_opaque;  // The alpha from which a pixel counts.
  float colour[4];     // Of the pixels that count, if they are a silhouette.
  int is_silhouette;
  int has_bad_value;  // One that is negative or not finite, so that the channel is not alpha.
};

struct AlphaSurveyTask {
  struct {
    Address pattern, colours, survey;
  } at;
  struct Pixels pattern, colours;  // The pattern with its alpha, and as it is compared.
  int allows_silhouette;
};

// Makes `target` from the first channels of `source`.
struct ColoursTask {
  struct {
    Address source, target;
    Address survey;         // Optional.
    Address pattern, mask;  // Only for the pattern's task, with a survey.
  } at;
  struct Pixels source, target, pattern, mask;
};
