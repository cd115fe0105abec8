// The four models, as 3 x 3 matrices in rows, and how far a match is from each.
//
// For a fundamental matrix that is Sampson's distance. For the others it is the distance in the
// second image from where the matrix takes the first point, which must not lie beyond its horizon.

#define MOST_COORDINATE 1e9f

typedef struct {
  float m[9];
} Model;

typedef struct {
  Real x, y, u, v, weight;
} Matches;

// A pair, as a model's task sees it.
typedef struct {
  global const float* planes;
  int pitch, count;
  int model;
  float2 limits;  // The squared threshold in each image's scale.
} Pair;

int sample_size(int model) { return model == kFundamental ? 7 : model + 1; }

ALWAYS_INLINE Pair pair_of(Work work, const struct ModelTask* task) {
  global const struct Survey* survey = locate(work, task->at.survey);
  const float2 limits = task->threshold * vload2(0, survey->scales);
  const Pair pair = {locate(work, task->at.planes), task->plane_pitch, survey->count, task->model,
                     limits * limits};
  return pair;
}

// Those past the last have no weight.
ALWAYS_INLINE Matches matches_at(const Pair* pair, int index) {
  global const float* x = pair->planes + index;
  const Matches matches = {load_lanes(x), load_lanes(x + pair->pitch),
                           load_lanes(x + 2 * pair->pitch), load_lanes(x + 3 * pair->pitch),
                           load_lanes(x + 4 * pair->pitch)};
  return matches;
}

ALWAYS_INLINE float4 match_at(const Pair* pair, int index) {
  global const float* x = pair->planes + index;
  return (float4)(x[0], x[pair->pitch], x[2 * pair->pitch], x[3 * pair->pitch]);
}

ALWAYS_INLINE Real row_times(const Model* model, int row, Real x, Real y) {
  return model->m[3 * row] * x + (model->m[3 * row + 1] * y + model->m[3 * row + 2]);
}

ALWAYS_INLINE Real column_times(const Model* model, int column, Real u, Real v) {
  return model->m[column] * u + (model->m[3 + column] * v + model->m[6 + column]);
}

// The squared distance over the squared threshold, so an inlier's is below 1. It may be NaN.
ALWAYS_INLINE Real error_of(const Model* model, bool is_epipolar, float2 limits, Matches at) {
  const Real a = row_times(model, 0, at.x, at.y), b = row_times(model, 1, at.x, at.y),
             c = row_times(model, 2, at.x, at.y);
  if (is_epipolar) {
    const Real d = column_times(model, 0, at.u, at.v), e = column_times(model, 1, at.u, at.v);
    const Real residual = a * at.u + b * at.v + c;
    return native_divide(residual * residual,
                         limits.y * (a * a + b * b) + limits.x * (d * d + e * e));
  }
  const Real across = a - at.u * c, down = b - at.v * c;
  return c > 0 ? native_divide(across * across + down * down, limits.y * c * c) : (Real)(INFINITY);
}

ALWAYS_INLINE bool agrees(const Model* model, const Pair* pair, float4 match) {
  const Matches at = {match.x, match.y, match.z, match.w};
  return first_lane(error_of(model, pair->model == kFundamental, pair->limits, at)) < 1;
}

ALWAYS_INLINE float dot_of(const Model* a, const Model* b) {
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) sum += a->m[i] * b->m[i];
  return sum;
}

ALWAYS_INLINE void add_scaled(Model* sum, float scale, const Model* term) {
#pragma unroll
  for (int i = 0; i < 9; ++i) sum->m[i] += scale * term->m[i];
}

ALWAYS_INLINE Model scaled(Model model, float scale) {
#pragma unroll
  for (int i = 0; i < 9; ++i) model.m[i] *= scale;
  return model;
}

ALWAYS_INLINE Model unit(Model model) { return scaled(model, rsqrt(dot_of(&model, &model))); }

ALWAYS_INLINE float3 row_of(const Model* model, int row) {
  return (float3)(model->m[3 * row], model->m[3 * row + 1], model->m[3 * row + 2]);
}

ALWAYS_INLINE Model from_rows(float3 a, float3 b, float3 c) {
  const Model model = {{a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z}};
  return model;
}

// The determinant's gradient.
ALWAYS_INLINE Model cofactors(const Model* model) {
  const float3 a = row_of(model, 0), b = row_of(model, 1), c = row_of(model, 2);
  return from_rows(cross(b, c), cross(c, a), cross(a, b));
}

// The directions in which a similarity cannot vary. An affine map has only the first two.
ALWAYS_INLINE Model fixed_direction(int index) {
  const float both = M_SQRT1_2_F;
  const Model direction = {{index == 2 ? both : 0, index == 3 ? both : 0, 0, index == 3 ? both : 0,
                            index == 2 ? -both : 0, 0, index == 0, index == 1, 0}};
  return direction;
}

ALWAYS_INLINE Model model_in(global const struct Hypothesis* hypothesis) {
  Model model;
#pragma unroll
  for (int i = 0; i < 9; ++i) model.m[i] = hypothesis->matrix[i];
  return model;
}

// A counter-based generator: a number below `count` that depends only on the two arguments.
int random_below(int count, uint draw, uint turn) {
  uint bits = draw * 0x9E3779B1u + turn * 0x85EBCA77u + 1;
  bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
  bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
  return mul_hi(bits ^ bits >> 16, (uint)count);
}
