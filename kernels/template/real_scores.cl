// Scores of a float32 image, or under a mask of weights, in float64.
//
// Products come from transforms, whose error grows with the largest value in a tile. A score that
// this could move by more than TOLERANCE of its divisor is a doubt, and is computed again from its
// own pixels. So is one with a mask whose rectangle holds a pixel that is not finite. A window that
// does hold one gets the score of no resemblance.

#define TOLERANCE 2e-5
// Of a correlation, relative to the product of its factors' norms.
#define TRANSFORM_ERROR 0x1p-50

// The pattern's Moments.
typedef struct {
  float pivot[4];   // First, where correlate.cl looks for them.
  double share[4];  // 1 / weight, or 0.
  double squared_weight[4], rest[4], residual[4];
  double energy, root_energy;
  double weights_norm;  // Of the squared weights.
} Profile;

int fault_of(struct Method method, bool has_bad_weight, double weight, double energy) {
  if (has_bad_weight) return kBadWeight;
  if (weight == 0) return kEmptyMask;
  if (!isfinite(energy)) return kPatternNotFinite;
  const bool needs_contrast = method.sum == kSumOfCentredProducts && method.is_normed;
  return needs_contrast && energy <= 0 ? kFlatPattern : kNoFault;
}

// A group surveys one channel of a strip of the pattern.
KERNEL template_real_survey(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Terms shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ProfileTask));
  const struct ProfileTask task = *(global const struct ProfileTask*)work.task;
  const Picture pattern = picture_at(work, task.at.pattern, task.pattern);
  const Window itself = {pattern,
                         pattern,
                         picture_at(work, task.at.mask, task.mask),
                         (int2)0,
                         share_of(task.pattern.height, work.group % task.strips, task.strips),
                         task.method.sum == kSumOfCentredProducts};
  const Survey survey = survey_of(&itself, work.group / task.strips, shared);
  if (own_index() == 0) ((global Survey*)locate(work, task.at.surveys))[work.group] = survey;
}

// One group.
KERNEL template_real_profile(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Terms shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ProfileTask));
  const struct ProfileTask task = *(global const struct ProfileTask*)work.task;
  global const Survey* surveys = locate(work, task.at.surveys);
  const bool centres = task.method.sum == kSumOfCentredProducts;

  Profile profile = {{0}};
  double weight = 0, fourth_weight = 0;
  bool has_bad_weight = false;
  for (int channel = 0; channel < task.pattern.channels; ++channel) {
    const Survey survey = joined(surveys + channel * task.strips, task.strips, centres, shared);
    const Moments moments = moments_of(&survey, centres);
    profile.pivot[channel] = moments.pivot;
    profile.share[channel] = moments.weight > 0 ? 1 / moments.weight : 0;
    profile.squared_weight[channel] = moments.squared_weight;
    profile.rest[channel] = moments.rest;
    profile.residual[channel] = moments.residual;
    profile.energy += moments.pattern_energy;
    weight += moments.weight;
    fourth_weight += moments.fourth_weight;
    has_bad_weight |= moments.has_bad_weight;
  }
  if (own_index() != 0) return;
  profile.root_energy = sqrt(profile.energy);
  profile.weights_norm = sqrt(fourth_weight);
  *(global Profile*)locate(work, task.at.profile) = profile;
  const struct Findings findings = {fault_of(task.method, has_bad_weight, weight, profile.energy),
                                    0, task.most_doubts};
  *(global struct Findings*)locate(work, task.at.findings) = findings;
}

// An energy that is not finite stands for a pixel that is not.
ALWAYS_INLINE float4 score_of(struct Method method, Real product, Real energy,
                              double pattern_energy, double pattern_root) {
  const bool subtracts = method.sum == kSumOfDifferences;
  Real sum = subtracts ? energy - 2 * product + pattern_energy : product;
  if (subtracts) sum = sum > 0 ? sum : 0;
  if (method.is_normed) sum = normalise(method, sum, sqrt(energy) * pattern_root);
  sum = sum > FLT_MAX ? (Real)FLT_MAX : (sum > -FLT_MAX ? sum : (Real)-FLT_MAX);
  const Real unrelated = subtracts ? (method.is_normed ? 1 : FLT_MAX) : 0;
  return convert_float4(energy <= DBL_MAX ? sum : unrelated);
}

ALWAYS_INLINE Real plane_at(Work work, const struct ScoresTask* task, Address plane, int x, int row,
                            int channel) {
  return ((global const Real*)locate(work, plane))[plane_index(task, x, row, channel)];
}

typedef struct {
  Real product, energy;
} Sums;

// Of the windows' whole rectangles, given the products that the transform found.
ALWAYS_INLINE Sums rectangle_sums(Work work, const struct ScoresTask* task, Real product, int x,
                                  int row) {
  global const Profile* profile = locate(work, task->at.profile);
  global const double* means = locate(work, task->at.variance_means);
  global const double* squares = locate(work, task->at.variance_squares);
  Sums sums = {product, entries_along(squares, task->variances, x, row, 0)};
  if (task->method.sum != kSumOfCentredProducts) return sums;
  for (int channel = 0; channel < task->channels; ++channel) {
    if (channel > 0) sums.energy += entries_along(squares, task->variances, x, row, channel);
    sums.product -=
        entries_along(means, task->variances, x, row, channel) * profile->residual[channel];
  }
  return sums;
}

ALWAYS_INLINE Sums masked_sums(Work work, const struct ScoresTask* task, Real product, int x,
                               int row) {
  global const Profile* profile = locate(work, task->at.profile);
  const int centred_channels = task->method.sum == kSumOfCentredProducts ? task->channels : 0;
  Sums sums = {product, plane_at(work, task, task->at.squares, x, row, 0)};
  for (int channel = 0; channel < centred_channels; ++channel) {
    const Real mean =
        plane_at(work, task, task->at.sums, x, row, channel) * profile->share[channel];
    const Real weighted = plane_at(work, task, task->at.weighted_sums, x, row, channel);
    const Real deviations = weighted - mean * profile->squared_weight[channel];
    sums.product -= mean * profile->residual[channel] + deviations * profile->rest[channel];
    sums.energy -= mean * (weighted + deviations);
  }
  return sums;
}

// Which doubts fit the list depends on timing, so it is used only if they all do.
void note_doubts(Work work, const struct ScoresTask* task, int x, int row, int4 are_doubts) {
  global struct Findings* findings = locate(work, task->at.findings);
  global int2* doubts = locate(work, task->at.doubts);
  const int lanes[4] = {are_doubts.x, are_doubts.y, are_doubts.z, are_doubts.w};
  for (int lane = 0; lane < min(task->width - x, 4); ++lane) {
    if (lanes[lane] == 0) continue;
    const int slot = atomic_inc(&findings->doubts);
    if (slot < findings->most_doubts) doubts[slot] = (int2)(x + lane, task->first_row + row);
  }
}

KERNEL template_real_scores(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScoresTask));
  const struct ScoresTask task = *(global const struct ScoresTask*)work.task;
  global const Profile* profile = locate(work, task.at.profile);
  const Run run = own_run(work, task.width);
  const bool is_masked = task.at.squares != 0;
  // Times a pair's largest value, the least root of an energy that its products can be trusted for.
  const double error_gain =
      TRANSFORM_ERROR / TOLERANCE * sqrt(2.0 * task.grid.width * task.grid.height * task.channels);
  // A window much fainter than the pattern differs from it by about the pattern's own energy.
  const double assured = task.method.sum == kSumOfDifferences ? profile->energy / 8 : 0;
  global const float* largest = locate(work, task.at.largest);
  largest += run.row / task.grid.step_y * task.grid.pairs_across;

  for (int x = run.first; x < run.end; x += 4 * GROUP_SIZE) {
    const Real product = plane_at(work, &task, task.at.products, x, run.row, 0);
    const Sums rectangle = rectangle_sums(work, &task, product, x, run.row);
    Sums sums = is_masked ? masked_sums(work, &task, product, x, run.row) : rectangle;
    const double value = largest[x / (2 * task.grid.step_x)];
    const double least =
        error_gain * value * value * (is_masked ? 4 * profile->weights_norm : error_gain);

    long4 are_doubts = sums.energy + assured < least;
    if (is_masked) are_doubts |= !(rectangle.energy <= DBL_MAX);
    // Where there is nothing but noise, a window is most likely flat.
    const long4 are_flat =
        (rectangle.energy == 0) | (is_masked ? sums.energy < least * TOLERANCE : 0);
    are_doubts &= rectangle.energy != 0;
    sums.product = are_flat ? 0 : sums.product;
    sums.energy = are_flat ? 0 : sums.energy;
    store_scores(
        work, &task, x, run.row,
        score_of(task.method, sums.product, sums.energy, profile->energy, profile->root_energy));
    if ((are_doubts.x | are_doubts.y | are_doubts.z | are_doubts.w) != 0) {
      note_doubts(work, &task, x, run.row, convert_int4(are_doubts));
    }
  }
}

// A group scores its share of the doubts, one at a time.
KERNEL template_rescore(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Terms shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct RescoreTask));
  const struct RescoreTask task = *(global const struct RescoreTask*)work.task;
  const struct Findings findings = *(global const struct Findings*)locate(work, task.at.findings);
  global const int2* doubts = locate(work, task.at.doubts);
  global float* scores = locate(work, task.at.scores);
  const bool is_worthwhile = findings.fault == kNoFault && findings.doubts <= findings.most_doubts;
  const int2 share = share_of(is_worthwhile ? findings.doubts : 0, work.group, task.workers);

  for (int doubt = share.x; doubt < share.y; ++doubt) {
    const Window window = {picture_at(work, task.at.image, task.image),
                           picture_at(work, task.at.pattern, task.pattern),
                           picture_at(work, task.at.mask, task.mask),
                           doubts[doubt],
                           (int2)(0, task.pattern.height),
                           task.method.sum == kSumOfCentredProducts};
    double3 sums = 0;
    for (int channel = 0; channel < task.pattern.channels; ++channel) {
      const Survey survey = survey_of(&window, channel, shared);
      const Moments moments = moments_of(&survey, window.centres);
      sums += (double3)(moments.product, moments.window_energy, moments.pattern_energy);
    }
    if (own_index() == 0) {
      scores[(size_t)window.corner.y * task.scores_pitch + window.corner.x] =
          score_of(task.method, sums.x, sums.y, sums.z, sqrt(sums.z)).x;
    }
  }
}
