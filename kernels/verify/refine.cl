// Local refinement. A group takes the best of its share of the hypotheses, and lowers Tukey's loss
// of the true distances by reweighted Gauss-Newton steps. Each step corrects the last one's
// rounding, so float32 is enough.
//
// Every model steps in all nine entries, less the directions in which it must not vary.

#define MOST_STEPS 12
#define LEAST_STEP 1e-6f  // Of the matrix, whose length is 1.
#define CUTOFF 1.5f       // Where the loss levels off, in thresholds.
#define MOST_FIXED 5
#define PRODUCTS 45

ALWAYS_INLINE int entry_of(int row, int column) {
  return max(row, column) * (max(row, column) + 1) / 2 + min(row, column);
}

// `sums` has the lower triangle of J'J, and then J'r.
ALWAYS_INLINE void add_residual(Real* sums, const Real* slopes, Real residual, Real weight) {
#pragma unroll
  for (int row = 0; row < 9; ++row) {
    const Real weighted = weight > 0 ? weight * slopes[row] : (Real)(0);
#pragma unroll
    for (int column = 0; column <= row; ++column)
      sums[entry_of(row, column)] += weighted * slopes[column];
    sums[PRODUCTS + row] += weighted * residual;
  }
}

ALWAYS_INLINE void add_transfer(Real* sums, const Model* model, Matches at, Real weight) {
  const Real w = weight > 0 ? 1 / row_times(model, 2, at.x, at.y) : (Real)(0), x = at.x * w,
             y = at.y * w;
  const Real u = row_times(model, 0, at.x, at.y) * w, v = row_times(model, 1, at.x, at.y) * w;
  const Real across[9] = {x, y, w, 0, 0, 0, -u * x, -u * y, -u * w},
             down[9] = {0, 0, 0, x, y, w, -v * x, -v * y, -v * w};
  add_residual(sums, across, u - at.u, weight);
  add_residual(sums, down, v - at.v, weight);
}

ALWAYS_INLINE void add_sampson(Real* sums, const Model* model, float2 limits, Matches at,
                               Real weight) {
  const Real a = row_times(model, 0, at.x, at.y), b = row_times(model, 1, at.x, at.y);
  const Real d = column_times(model, 0, at.u, at.v), e = column_times(model, 1, at.u, at.v);
  const Real residual = a * at.u + b * at.v + row_times(model, 2, at.x, at.y);
  const Real inverse =
      weight > 0 ? 1 / (limits.y * (a * a + b * b) + limits.x * (d * d + e * e)) : (Real)(0);
  // How far each point must move to meet the other's line.
  const Real du = residual * inverse * limits.y * a, dv = residual * inverse * limits.y * b;
  const Real dx = residual * inverse * limits.x * d, dy = residual * inverse * limits.x * e;
  const Real u = at.u - du, v = at.v - dv;
  const Real slopes[9] = {u * at.x - at.u * dx,
                          u * at.y - at.u * dy,
                          u,
                          v * at.x - at.v * dx,
                          v * at.y - at.v * dy,
                          v,
                          at.x - dx,
                          at.y - dy,
                          1};
  add_residual(sums, slopes, residual, weight * inverse * limits.y);
}

ALWAYS_INLINE Real closeness(Real error, float cutoff) {
  return error < cutoff * cutoff ? 1 - error * (1 / (cutoff * cutoff)) : (Real)(0);
}

ALWAYS_INLINE void own_sums(float* totals, const Model* model, const Pair* pair, float cutoff) {
  Real sums[MOST_SUMS];
#pragma unroll
  for (int i = 0; i < MOST_SUMS; ++i) sums[i] = 0;
  for (int i = own_index() * LANES; i < pair->count; i += GROUP_SIZE * LANES) {
    const Matches matches = matches_at(pair, i);
    const Real near =
        closeness(error_of(model, pair->model == kFundamental, pair->limits, matches), cutoff);
    const Real weight = matches.weight * near * near;
    if (sum_lanes(weight) == 0) continue;
    if (pair->model == kFundamental) {
      add_sampson(sums, model, pair->limits, matches, weight);
    } else {
      add_transfer(sums, model, matches, weight);
    }
  }
#pragma unroll
  for (int i = 0; i < MOST_SUMS; ++i) totals[i] = sum_lanes(sums[i]);
}

// Takes a unit direction out of the equations, and makes a step along it costly.
ALWAYS_INLINE void fix_direction(float* products, Model* slope, Model direction, float cost) {
  Model image = {{0}};
#pragma unroll
  for (int i = 0; i < 81; ++i)
    image.m[i / 9] += products[entry_of(i / 9, i % 9)] * direction.m[i % 9];
  add_scaled(&image, -(dot_of(&image, &direction) + cost) / 2, &direction);
#pragma unroll
  for (int i = 0; i < 81; ++i) {
    if (i % 9 <= i / 9)
      products[entry_of(i / 9, i % 9)] -=
          image.m[i / 9] * direction.m[i % 9] + direction.m[i / 9] * image.m[i % 9];
  }
  add_scaled(slope, -dot_of(slope, &direction), &direction);
}

// By Cholesky's factors, which replace the products, with the diagonal inverted.
ALWAYS_INLINE Model solve(float* products, Model right, float damping) {
#pragma unroll
  for (int row = 0; row < 9; ++row) {
#pragma unroll
    for (int column = 0; column <= row; ++column) {
      float rest = products[entry_of(row, column)];
#pragma unroll
      for (int i = 0; i < column; ++i)
        rest -= products[entry_of(row, i)] * products[entry_of(column, i)];
      products[entry_of(row, column)] =
          column < row ? rest * products[entry_of(column, column)] : rsqrt(rest + damping);
    }
#pragma unroll
    for (int i = 0; i < row; ++i) right.m[row] -= products[entry_of(row, i)] * right.m[i];
    right.m[row] *= products[entry_of(row, row)];
  }
#pragma unroll
  for (int row = 8; row >= 0; --row) {
#pragma unroll
    for (int i = row + 1; i < 9; ++i) right.m[row] -= products[entry_of(i, row)] * right.m[i];
    right.m[row] *= products[entry_of(row, row)];
  }
  return right;
}

// The nearest matrix of the model's own kind, with a length of 1.
ALWAYS_INLINE Model constrained(Model model, int kind) {
  if (kind <= kAffine) model.m[6] = model.m[7] = 0;
  if (kind == kSimilarity) {
    model.m[0] = model.m[4] = (model.m[0] + model.m[4]) / 2;
    model.m[3] = (model.m[3] - model.m[1]) / 2;
    model.m[1] = -model.m[3];
  }
#pragma unroll 1
  for (int i = 0; kind == kFundamental && i < 3; ++i) {
    const Model slope = cofactors(&model);
    add_scaled(&model, -dot_of(&slope, &model) / 3 / dot_of(&slope, &slope), &slope);
  }
  return unit(model);
}

// It stays as it was if the step cannot be solved for.
ALWAYS_INLINE Model stepped(Model model, int kind, float* sums) {
  Model slope;
  float trace = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) slope.m[i] = sums[PRODUCTS + i], trace += sums[entry_of(i, i)];
  const int fixed = kind == kSimilarity    ? MOST_FIXED
                    : kind == kAffine      ? 3
                    : kind == kFundamental ? 2
                                           : 1;
#pragma unroll 1
  for (int i = 0; i < fixed; ++i) {
    const Model direction = i == 0                 ? model
                            : kind == kFundamental ? unit(cofactors(&model))
                                                   : fixed_direction(i - 1);
    fix_direction(sums, &slope, direction, trace);
  }
  const Model step = solve(sums, slope, 1e-6f * trace);
  Model next = model;
  add_scaled(&next, -1, &step);
  next = constrained(next, kind);
  return isfinite(dot_of(&next, &next)) ? next : model;
}

// Tukey's score, and the inliers. The whole group calls it.
ALWAYS_INLINE float2 judge(local float* table, const Model* model, const Pair* pair) {
  Real score = 0, inliers = 0;
  for (int i = own_index() * LANES; i < pair->count; i += GROUP_SIZE * LANES) {
    const Matches matches = matches_at(pair, i);
    const Real error = error_of(model, pair->model == kFundamental, pair->limits, matches);
    const Real near = closeness(error, CUTOFF);
    score += matches.weight * near * near * near;
    inliers += error < 1 ? matches.weight : (Real)(0);
  }
  float sums[2] = {sum_lanes(score), sum_lanes(inliers)};
  sum_group(table, sums, 2);
  return vload2(0, sums);
}

ALWAYS_INLINE global const struct Hypothesis* best_of(global const struct Hypothesis* all,
                                                      int first, int step, int count) {
  int best = min(first, count - 1);
  float score = 0;
#pragma unroll 4
  for (int i = first; i < count; i += step) {
    best = all[i].score > score ? i : best;
    score = fmax(score, all[i].score);
  }
  return all + best;
}

KERNEL verify_refine(global uchar* workspace, global uchar* resident, uint4 launch) {
  local float table[MOST_SUMS * SUM_PITCH];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ModelTask));
  const struct ModelTask task = *(global const struct ModelTask*)work.task;
  global const struct Hypothesis* start =
      best_of(locate(work, task.at.hypotheses), work.group, task.candidates, task.hypotheses);
  global struct Hypothesis* refined =
      (global struct Hypothesis*)locate(work, task.at.refined) + work.group;
  if (start->score == 0) {
    const struct Hypothesis none = {0};
    if (own_index() == 0) *refined = none;
    return;
  }

  const Pair pair = pair_of(work, &task);
  Model model = constrained(model_in(start), pair.model);
  const Model first = model;
  const float2 before = judge(table, &first, &pair);
  int step = 0;
  bool has_settled;
  do {
    // Half of them start wide, to gather the inliers that a small sample's model misses.
    const float widening = fmax(work.group % 2 == 0 ? 2.5f - 0.5f * step : 1, 1);
    float sums[MOST_SUMS];
    own_sums(sums, &model, &pair, widening * CUTOFF);
    sum_group(table, sums, MOST_SUMS);
    Model moved = model;
    model = stepped(model, pair.model, sums);
    add_scaled(&moved, -1, &model);
    has_settled = widening == 1 && dot_of(&moved, &moved) < LEAST_STEP * LEAST_STEP;
  } while (!has_settled && ++step < MOST_STEPS);
  const float2 after = judge(table, &model, &pair);
  if (after.x < before.x) model = first;

  if (own_index() != 0) return;
  refined->score = fmax(after.x, before.x);
  refined->inliers = after.x < before.x ? before.y : after.y;
  for (int i = 0; i < 9; ++i) refined->matrix[i] = model.m[i];
}

KERNEL verify_list_off_plane(global uchar* workspace, global uchar* resident, uint4 launch) {
  local int sums[GROUP_SIZE];
  const Work work = find_work(workspace, resident, launch, sizeof(struct ModelTask));
  const struct ModelTask task = *(global const struct ModelTask*)work.task;
  const Pair pair = pair_of(work, &task);
  const Model plane = model_in(locate(work, task.at.refined));
  const int count = list_matches(locate(work, task.at.listed), sums, &plane, &pair, false);
  if (own_index() == 0) ((global struct Survey*)locate(work, task.at.survey))->off_plane = count;
}
