// What every way of bounding ends with.

// More than underflow can take from a sum of 4096 terms.
#define UNDERFLOW_MARGIN 0x1p-110f

// `sum` may be negative, infinite or NaN. The result is a finite number, and at least +0.
float finish_bound(float sum, float shrink) {
  const float bound = (sum > FLT_MAX ? FLT_MAX : sum) * shrink - UNDERFLOW_MARGIN;
  return bound > 0 ? bound : 0.0f;
}
