// Keypoints as the protocol has them, in rows of 32 bytes.

typedef struct __attribute__((aligned(16))) {
  float2 place;
  float size, angle, response, octave;
  float2 pixel;  // In the padding, for a detector's own use.
} Keypoint;

float2 to_original(struct Framing framing, float2 place) {
  return place * (float2)(framing.scale_x, framing.scale_y) +
         (float2)(framing.offset_x, framing.offset_y);
}

float2 from_original(struct Framing framing, float2 place) {
  return (place - (float2)(framing.offset_x, framing.offset_y)) /
         (float2)(framing.scale_x, framing.scale_y);
}

float size_scale(struct Framing framing) { return fmin(framing.scale_x, framing.scale_y); }

bool is_masked_out(Work work, Address mask, struct Framing framing, float2 original) {
  if (!mask) return false;
  const int2 pixel = clamp(convert_int2(original + 0.5f), (int2)(0),
                           (int2)(framing.width - 1, framing.height - 1));
  return ((global const uchar*)locate(work,
                                      mask))[(size_t)pixel.y * framing.mask_pitch + pixel.x] == 0;
}

// From 0 to 360, by the odd polynomial that OpenCV's angles come from.
ALWAYS_INLINE Real degrees_of(Real y, Real x) {
  const Real across = fabs(x), up = fabs(y);
  const Whole is_steep = up > across;
  const Real ratio = native_divide(is_steep ? across : up, (is_steep ? up : across) + 0x1p-52f);
  const Real square = ratio * ratio;
  Real angle =
      (((-2.5397246f * square + 8.9140005f) * square - 18.667446f) * square + 57.283627f) * ratio;
  angle = is_steep ? 90 - angle : angle;
  angle = x < 0 ? 180 - angle : angle;
  return y < 0 ? 360 - angle : angle;
}
