// The task of shrink.cl, compiled both as OpenCL C and as C++.

enum { kShrinkColumns = 4, kShrinkRows = 8, kRatioBits = 38 };

// Makes `rows` rows of a layer, from row `top`.
struct ShrinkTask {
  struct {
    Address image, layer;
  } at;
  // 128 times the image's side over the layer's, with kRatioBits fractional bits.
  long ratio_x, ratio_y;
  int image_width, image_height, image_pitch;
  int width, top, rows, pitch;
};
