// Whether the best refined hypothesis is a model, and the results. One group takes a pair.
//
// It must have min_inliers, and more than chance would give the best of all possible samples
// (Moisan and Stival, IJCV 2004). The chance of one inlier is measured, by pairing the points
// wrongly, so clusters and models that collapse the image gain nothing. The same must then hold
// without the inliers on any one line of either image, since those leave the model open.

#define WRONG_PAIRINGS 4096
#define LOG_FALSE_ALARMS -7.0f
#define LINES 32           // Tried in each image.
#define LINE_WITNESSES 96  // The inliers that choose among them.

// `free` inliers come with any sample. By Chernoff's bound on the binomial's tail.
bool beats_chance(float inliers, float matches, int free, float chance) {
  if (inliers > matches - 0.5f) return true;
  float log_samples = 0;
  for (int i = 0; i < free; ++i) log_samples += log((matches - i) / (i + 1));
  const float share = (inliers - free) / (matches - free);
  const float divergence =
      share * log(share / chance) + (1 - share) * log((1 - share) / (1 - chance));
  return inliers > free && share > chance &&
         log_samples - (matches - free) * divergence < LOG_FALSE_ALARMS;
}

ALWAYS_INLINE float own_lucky_pairings(const Model* model, const Pair* pair) {
  int lucky = 0;
  for (int i = own_index(); pair->count > 1 && i < WRONG_PAIRINGS; i += GROUP_SIZE) {
    const int first = random_below(pair->count, i, 0),
              step = 1 + random_below(pair->count - 1, i, 1);
    const int second = first + step - (first + step < pair->count ? 0 : pair->count);
    lucky += agrees(model, pair, (float4)(match_at(pair, first).xy, match_at(pair, second).zw));
  }
  return lucky;
}

// A band through two inliers, in the first image or, from LINES on, the second. It is where the
// magnitude of its product with (x, y, 1) is at most 1.
ALWAYS_INLINE float3 band_of(const Pair* pair, global const int* inliers, int count, int line) {
  const float4 one = match_at(pair, inliers[random_below(count, line, 2)]),
               other = match_at(pair, inliers[random_below(count, line, 3)]);
  const float2 start = line < LINES ? one.xy : one.zw,
               along = (line < LINES ? other.xy : other.zw) - start;
  const float span = fast_length(along),
              half_width =
                  fmax(1.5f * sqrt(line < LINES ? pair->limits.x : pair->limits.y), 0.01f * span);
  const float2 normal =
      (span > 0 ? (float2)(-along.y, along.x) / span : (float2)(1, 0)) / half_width;
  return (float3)(normal, -dot(normal, start));
}

bool is_in_band(float3 band, int line, float4 match) {
  const float2 point = line < LINES ? match.xy : match.zw;
  return fabs(band.x * point.x + band.y * point.y + band.z) <= 1;
}

// The line with the most inliers. The whole group calls it.
ALWAYS_INLINE int fullest_line(local int* fullest, const Pair* pair, global const int* inliers,
                               int count) {
  if (own_index() == 0) *fullest = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int line = own_index(); count > 0 && line < 2 * LINES; line += GROUP_SIZE) {
    const float3 band = band_of(pair, inliers, count, line);
    const int step = divide_up(count, LINE_WITNESSES);
    int inside = 0;
#pragma unroll 4
    for (int i = 0; i < count; i += step)
      inside += is_in_band(band, line, match_at(pair, inliers[i]));
    atomic_max(fullest, inside * 2 * LINES + line);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return *fullest % (2 * LINES);
}

// The points off a line that any model through it could fit.
int free_off_line(int model) { return model == kFundamental ? 4 : model - 1; }

// For the caller's coordinates. A fundamental matrix has a length of 1, and the others end in 1
// unless that entry is 0.
ALWAYS_INLINE void store_matrix(global float4* matrix, Model model, bool is_epipolar,
                                global const struct Survey* survey, bool is_model) {
  const float2 first = vload2(0, survey->centres), second = vload2(1, survey->centres),
               scales = vload2(0, survey->scales);
  float3 rows[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    const float3 row = row_of(&model, i);
    rows[i] = (float3)(row.xy * scales.x, row.z - dot(row.xy, first) * scales.x);
  }
  model = is_epipolar ? from_rows(rows[0] * scales.y, rows[1] * scales.y,
                                  rows[2] - (rows[0] * second.x + rows[1] * second.y) * scales.y)
                      : from_rows(rows[0] / scales.y + rows[2] * second.x,
                                  rows[1] / scales.y + rows[2] * second.y, rows[2]);
  const float divisor = is_epipolar || model.m[8] == 0 ? sqrt(dot_of(&model, &model)) : model.m[8];
#pragma unroll
  for (int i = 0; i < 3; ++i)
    matrix[i] = is_model ? (float4)(row_of(&model, i) / divisor + 0.0f, 0) : (float4)(NAN);
}

KERNEL verify_decide(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float table[3 * SUM_PITCH];
  local int scanned[GROUP_SIZE];
  local int fullest;
  const Work work = find_work(workspace, resident, launch, sizeof(struct ModelTask));
  const struct ModelTask task = *(global const struct ModelTask*)work.task;
  global const struct Survey* survey = locate(work, task.at.survey);
  global const struct Hypothesis* best =
      best_of(locate(work, task.at.refined), 0, 1, task.candidates);
  const Model model = model_in(best);
  Pair pair = pair_of(work, &task);
  if (best->score == 0) pair.count = 0;
  global int* inliers = locate(work, task.at.listed);
  const int count = list_matches(inliers, scanned, &model, &pair, true);
  const int line = fullest_line(&fullest, &pair, inliers, count);

  global const struct Hypothesis* dominant = task.at.plane ? locate(work, task.at.plane) : best;
  const Model plane = model_in(dominant);
  Pair planar = pair;
  planar.model = kHomography;
  const float3 band = count > 0 ? band_of(&pair, inliers, count, line) : (float3)(0);
  enum { kLucky, kOnLine, kOnPlane };
  float sums[3] = {own_lucky_pairings(&model, &pair), 0, 0};
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const float4 match = match_at(&pair, inliers[i]);
    sums[kOnLine] += is_in_band(band, line, match) ? pair.planes[4 * pair.pitch + inliers[i]] : 0;
    sums[kOnPlane] += task.at.plane && dominant->score > 0 && agrees(&plane, &planar, match);
  }
  sum_group(table, sums, 3);

  const int size = sample_size(pair.model), free = free_off_line(pair.model);
  const float chance = (sums[kLucky] + 1) / (WRONG_PAIRINGS + 2),
              off_line = best->inliers - sums[kOnLine];
  const bool is_model = best->inliers > task.min_inliers - 0.5f &&
                        beats_chance(best->inliers, survey->weight, size, chance) &&
                        (off_line > free + 0.5f || (count == size && off_line > free - 0.5f)) &&
                        beats_chance(off_line, survey->weight - sums[kOnLine], free, chance);

  global uchar* flags = locate(work, task.at.inliers);
  for (int i = own_index(); i < survey->count; i += GROUP_SIZE) flags[i] = 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = own_index(); is_model && i < count; i += GROUP_SIZE) flags[inliers[i]] = 1;
  if (own_index() != 0) return;
  store_matrix(locate(work, task.at.matrix), model, pair.model == kFundamental, survey, is_model);
  store_matrix(locate(work, task.at.plane_matrix), plane, false, survey,
               is_model && sums[kOnPlane] > 0);
  const int fault = survey->first_fault == INT_MAX ? 0 : survey->first_fault + 1;
  *(global int4*)locate(work, task.at.counts) =
      (int4)(survey->count, is_model ? count : 0, is_model ? sums[kOnPlane] : 0, fault);
}
