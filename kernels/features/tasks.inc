// What the detectors' tasks share, compiled both as OpenCL C and as C++.

// Features may be found in a smaller copy of the caller's image. Keypoints and the mask are in the
// original's frame, where a position is the copy's times the scale, plus the offset.
struct Framing {
  float scale_x, scale_y, offset_x, offset_y;
  int width, height, mask_pitch;
};
