// Polynomial expansion: the weighted least-squares fit of model.cl's polynomial to the
// (2 POLY_N + 1)^2 pixels around each pixel, with a replicated border. The fit separates into three
// one-dimensional filters: smooth (a Gaussian), slope and curve.
//
// Values: POLY_N.

#define FIT_TAPS (2 * POLY_N + 1)

typedef struct {
  Real smooth, slope, curve;
} Fit;

// The three filters' weights at each distance from the centre.
typedef struct {
  float4 at[POLY_N + 1];
} FitWeights;

// Filters FIT_TAPS values. Slope and curve are made of differences, so a flat line gives zero.
Fit fit_line(const Real* line, const FitWeights* weights) {
  const Real centre = line[POLY_N];
  Fit fit = {weights->at[0].x * centre, (Real)(0), (Real)(0)};
#pragma unroll
  for (int i = 1; i <= POLY_N; ++i) {
    const Real before = line[POLY_N - i], after = line[POLY_N + i];
    fit.smooth += weights->at[i].x * (after + before);
    fit.slope += weights->at[i].y * (after - before);
    fit.curve += weights->at[i].z * (after + before - 2 * centre);
  }
  return fit;
}

// From the fits across a row of what the three filters gave down its columns.
Quint polynomial_of(Fit of_smooth, Fit of_slope, Fit of_curve) {
  const Quint polynomial = {
      {of_smooth.slope, of_slope.smooth, of_smooth.curve, of_curve.smooth, 0.5f * of_slope.slope}};
  return polynomial;
}
