// Scores of a uint8 image, with no mask or one of ones and zeros, from sums that are exact.
//
// Centring takes two steps. Each side first loses its pivot, the whole number nearest to its mean,
// which is exact. What is left of the mean is then at most a half, so removing it in float32 takes
// away at most half of an energy. An energy is thus zero only for a flat window, and otherwise good
// to a few parts in 10^7.
//
// Types: Exact, ExactLane.

// Sums over the pattern's pixels T that the mask lets through.
typedef struct {
  int count[4];
  int pivot[4];     // Zero unless the method centres.
  int residual[4];  // Of T - pivot, if the method centres.
  long squares;
  float energy;
} Profile;

// The count, the sum and the sum of squares of a work-item's share of some rows of one channel.
Terms own_terms(Picture pattern, Picture mask, int2 rows, int channel) {
  Terms terms = 0;
  for (int y = rows.x + own_row(); y < rows.y; y += GROUP_HEIGHT) {
    int count = 0, sum = 0, squares = 0;
    for (int x = own_column(); x < pattern.layout.width; x += GROUP_WIDTH) {
      const int weight = weight_at(mask, x, y, channel) != 0;
      const int value = weight * byte_at(pattern, x, y, channel);
      count += weight;
      sum += value;
      squares += value * value;
    }
    terms += (Terms)(count, sum, squares, 0);
  }
  return terms;
}

// A group adds up one channel of a strip of the pattern.
KERNEL template_exact_survey(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Terms shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ProfileTask));
  const struct ProfileTask task = *(global const struct ProfileTask*)work.task;
  const Terms own = own_terms(picture_at(work, task.at.pattern, task.pattern),
                              picture_at(work, task.at.mask, task.mask),
                              share_of(task.pattern.height, work.group % task.strips, task.strips),
                              work.group / task.strips);
  const Terms survey = group_total(own, shared);
  if (own_index() == 0) ((global Terms*)locate(work, task.at.surveys))[work.group] = survey;
}

Terms own_surveys(global const Terms* surveys, int strips) {
  Terms terms = 0;
  for (int strip = own_index(); strip < strips; strip += GROUP_SIZE) terms += surveys[strip];
  return terms;
}

// One group.
KERNEL template_exact_profile(global uchar* workspace, global uchar* resident, uint4 launch) {
  local Terms shared[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ProfileTask));
  const struct ProfileTask task = *(global const struct ProfileTask*)work.task;
  global const Terms* surveys = locate(work, task.at.surveys);
  const bool centres = task.method.sum == kSumOfCentredProducts;

  Profile profile = {{0}};
  long pixels = 0, whole_energy = 0;
  float excess = 0;
  for (int channel = 0; channel < task.pattern.channels; ++channel) {
    const Terms terms =
        group_total(own_surveys(surveys + channel * task.strips, task.strips), shared);
    const long count = max(terms.x, 1L), sum = centres ? terms.y : 0;
    const long pivot = (2 * sum + count) / (2 * count), residual = sum - count * pivot;
    profile.count[channel] = count;
    profile.pivot[channel] = pivot;
    profile.residual[channel] = residual;
    profile.squares += terms.z;
    pixels += terms.x;
    whole_energy += terms.z - pivot * (sum + residual);
    excess += residual * (1.0f / count) * residual;
  }
  if (own_index() != 0) return;
  profile.energy = whole_energy - excess;
  *(global Profile*)locate(work, task.at.profile) = profile;
  const bool is_flat = centres && task.method.is_normed && whole_energy == 0;
  const struct Findings findings = {pixels == 0 ? kEmptyMask : (is_flat ? kFlatPattern : kNoFault)};
  *(global struct Findings*)locate(work, task.at.findings) = findings;
}

ALWAYS_INLINE uint4 sum_entries(global const uint* at, int step) {
  return step == 1 ? vload4(0, at) : (uint4)(at[0], at[step], at[2 * step], at[3 * step]);
}

ALWAYS_INLINE Exact square_entries(global const ExactLane* at, int step) {
  return step == 1 ? vload4(0, at) : (Exact)(at[0], at[step], at[2 * step], at[3 * step]);
}

ALWAYS_INLINE Exact plane_at(Work work, const struct ScoresTask* task, Address plane, int x,
                             int row, int channel) {
  return ((global const Exact*)locate(work, plane))[plane_index(task, x, row, channel)];
}

// The table may wrap around, since no window of the largest pattern sums to 2^32.
ALWAYS_INLINE Exact window_sums(Work work, const struct ScoresTask* task, int x, int row,
                                int channel) {
  if (task->at.sums != 0) return plane_at(work, task, task->at.sums, x, row, channel);
  const int step = task->channels, across = task->pattern_width * step;
  global const uint* top = locate(work, task->at.sum_table);
  top += (size_t)row * task->sum_table_pitch + x * step + channel;
  global const uint* bottom = top + (size_t)task->pattern_height * task->sum_table_pitch;
  const uint4 sums = sum_entries(bottom + across, step) - sum_entries(bottom, step) -
                     sum_entries(top + across, step) + sum_entries(top, step);
  return to_exact(as_int4(sums ^ 0x80000000u)) + (ExactLane)0x80000000L;
}

// Of all channels.
ALWAYS_INLINE Exact window_squares(Work work, const struct ScoresTask* task, int x, int row) {
  if (task->at.squares != 0) return plane_at(work, task, task->at.squares, x, row, 0);
  if (task->at.square_table == 0) return 0;
  const int step = task->channels, across = task->pattern_width * step;
  global const ExactLane* top = locate(work, task->at.square_table);
  top += (size_t)row * task->square_table_pitch + x * step;
  global const ExactLane* bottom = top + (size_t)task->pattern_height * task->square_table_pitch;
  Exact squares = 0;
  for (int channel = 0; channel < step; ++channel, ++top, ++bottom) {
    squares += square_entries(bottom + across, step) - square_entries(bottom, step) -
               square_entries(top + across, step) + square_entries(top, step);
  }
  return squares;
}

KERNEL template_exact_scores(global uchar* workspace, global uchar* resident, uint4 launch) {
  const Work work = find_work(workspace, resident, launch, sizeof(struct ScoresTask));
  const struct ScoresTask task = *(global const struct ScoresTask*)work.task;
  global const Profile* profile = locate(work, task.at.profile);
  const int centred_channels = task.method.sum == kSumOfCentredProducts ? task.channels : 0;
  const Run run = own_run(work, task.width);

  for (int x = run.first; x < run.end; x += 4 * GROUP_SIZE) {
    Exact sum = plane_at(work, &task, task.at.products, x, run.row, 0);
    Exact energy = window_squares(work, &task, x, run.row);
    if (task.method.sum == kSumOfDifferences) sum = energy - 2 * sum + (ExactLane)profile->squares;
    Real sum_excess = 0, energy_excess = 0;
    for (int channel = 0; channel < centred_channels; ++channel) {
      const Exact pixels = window_sums(work, &task, x, run.row, channel);
      const float share = 1.0f / profile->count[channel];
      const Exact pivot = to_exact(convert_int4(convert_float4(pixels) * share + 0.5f));
      const Exact residual = pixels - pivot * (ExactLane)profile->count[channel];
      sum -= pixels * (ExactLane)profile->pivot[channel] +
             pivot * (ExactLane)profile->residual[channel];
      energy -= pivot * (pixels + residual);
      const Real rest_of_mean = convert_float4(residual) * share;
      sum_excess += rest_of_mean * (float)profile->residual[channel];
      energy_excess += rest_of_mean * convert_float4(residual);
    }
    Real scores = convert_float4(sum) - sum_excess;
    if (task.method.is_normed) {
      const Real divisor = sqrt((convert_float4(energy) - energy_excess) * profile->energy);
      scores = normalise(task.method, scores, divisor);
    }
    store_scores(work, &task, x, run.row, scores);
  }
}
