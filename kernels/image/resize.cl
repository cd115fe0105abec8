// Resizing by any interpolation: a pixel is a weighted sum down some rows of weighted sums along
// each, with the taps that engine/ops/image/resize.cc lists. The sums are float32, in order, which
// gives OpenCV's roundings. A last tap of weight 0 does not count, even if its pixel is NaN.

// In quarters. The truncations are those of OpenCV's 16-bit products.
ALWAYS_INLINE int8 weigh_in_fixed_point(float8 sums, float weight) {
  return ((convert_int8(sums) >> 4) * (int)weight) >> 16;
}

// Bytes, from the sums along two rows.
ALWAYS_INLINE int8 blend_in_fixed_point(float8 first, float8 last, struct Taps down) {
  const int8 quarters =
      weigh_in_fixed_point(first, down.first_weight) + weigh_in_fixed_point(last, down.last_weight);
  return (quarters + 2) >> 2;
}

// The values of `elements`, from the weighted sum down all their rows but the last.
ALWAYS_INLINE float8 finish_sum(float8 sum, float8 last, struct Taps down,
                                struct ResizeRounding rounding, int8 elements) {
  const int halved = down.last > down.first ? rounding.halved_elements : 0;
  // A mean of four is a whole number of quarters, so an eighth only breaks a tie.
  return rounding.scale * (sum + down.last_weight * last) +
         (elements < halved ? (float8)(0.125f) : (float8)(0));
}
