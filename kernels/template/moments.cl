// The sums of one window, taken pixel by pixel in float64. With weights M, and W = M^2, they are of
// a = I - pivot and b = T - pivot. When the method centres, each pivot is the float32 nearest to
// that side's mean, so nothing cancels, and a flat side's terms are exactly zero.

typedef struct {
  double weight, squared_weight, fourth_weight;  // Of M, W and W^2.
  bool has_bad_weight;
  float pivot;      // The pattern's.
  double rest;      // Of the pattern's mean, after the pivot.
  double residual;  // Of W b.
  double product, window_energy, pattern_energy;
} Moments;

typedef struct {
  Picture image, pattern, mask;
  int2 corner;
  int2 rows;  // The first of the pattern's that count, and the end.
  bool centres;
} Window;

typedef struct {
  Terms weights;     // Of M, M I, M T, W and W^2, and a count of bad weights.
  Terms deviations;  // Of M a, M b, W a, W b, W a^2, W b^2 and W a b.
  float2 pivots;
} Survey;

// The mask's weight and both values. Pixels that weigh nothing may hold anything.
double3 weighed_pixels(const Window* window, int x, int y, int channel) {
  const float weight = weight_at(window->mask, x, y, channel);
  if (weight == 0) return 0;
  return (double3)(weight,
                   value_at(window->image, window->corner.x + x, window->corner.y + y, channel),
                   value_at(window->pattern, x, y, channel));
}

Terms own_weights(const Window* window, int channel) {
  Terms terms = 0;
  for (int y = window->rows.x + own_row(); y < window->rows.y; y += GROUP_HEIGHT) {
    for (int x = own_column(); x < window->pattern.layout.width; x += GROUP_WIDTH) {
      const double3 pixels = weighed_pixels(window, x, y, channel);
      const double m = pixels.x, w = m * m;
      terms +=
          (Terms)(m, m * pixels.y, m * pixels.z, w, w * w, m >= 0 && m <= FLT_MAX ? 0 : 1, 0, 0);
    }
  }
  return terms;
}

Terms own_deviations(const Window* window, int channel, float2 pivots) {
  Terms terms = 0;
  for (int y = window->rows.x + own_row(); y < window->rows.y; y += GROUP_HEIGHT) {
    for (int x = own_column(); x < window->pattern.layout.width; x += GROUP_WIDTH) {
      const double3 pixels = weighed_pixels(window, x, y, channel);
      const double m = pixels.x, w = m * m, a = pixels.y - pivots.x, b = pixels.z - pivots.y;
      terms += (Terms)(m * a, m * b, w * a, w * b, w * a * a, w * b * b, w * a * b, 0);
    }
  }
  return terms;
}

// What turns a weighted sum into the mean that the method removes.
double mean_share(Terms weights, bool centres) {
  return centres && weights.s0 > 0 ? 1 / weights.s0 : 0;
}

float2 pivots_of(Terms weights, bool centres) {
  return convert_float2(weights.s12 * mean_share(weights, centres));
}

// The whole group calls it.
ALWAYS_INLINE Survey survey_of(const Window* window, int channel, local Terms* shared) {
  Survey survey;
  survey.weights = group_total(own_weights(window, channel), shared);
  survey.pivots = pivots_of(survey.weights, window->centres);
  survey.deviations = group_total(own_deviations(window, channel, survey.pivots), shared);
  return survey;
}

// The deviations, were the pivots higher by `rise`.
Terms deviations_after(const Survey* survey, double2 rise) {
  const Terms sums = survey->deviations;
  const double2 weighted = sums.s23 - rise * survey->weights.s3;
  return (Terms)(sums.s01 - rise * survey->weights.s0, weighted,
                 sums.s45 - rise * (sums.s23 + weighted),
                 sums.s6 - rise.x * sums.s3 - rise.y * weighted.x, 0);
}

// The survey of all of them. The whole group calls it.
ALWAYS_INLINE Survey joined(global const Survey* parts, int count, bool centres,
                            local Terms* shared) {
  Survey survey;
  Terms own = 0;
  for (int i = own_index(); i < count; i += GROUP_SIZE) own += parts[i].weights;
  survey.weights = group_total(own, shared);
  survey.pivots = pivots_of(survey.weights, centres);
  own = 0;
  for (int i = own_index(); i < count; i += GROUP_SIZE) {
    const Survey part = parts[i];
    own += deviations_after(&part, convert_double2(survey.pivots) - convert_double2(part.pivots));
  }
  survey.deviations = group_total(own, shared);
  return survey;
}

Moments moments_of(const Survey* survey, bool centres) {
  const double2 rests = survey->deviations.s01 * mean_share(survey->weights, centres);
  const Terms centred = deviations_after(survey, rests);
  const Moments moments = {.weight = survey->weights.s0,
                           .squared_weight = survey->weights.s3,
                           .fourth_weight = survey->weights.s4,
                           .has_bad_weight = survey->weights.s5 != 0,
                           .pivot = survey->pivots.y,
                           .rest = rests.y,
                           .residual = survey->deviations.s3,
                           .product = centred.s6,
                           .window_energy = centred.s4,
                           .pattern_energy = centred.s5};
  return moments;
}
