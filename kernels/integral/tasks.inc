// The task of all three integral kernels, compiled both as OpenCL C and as C++.

enum { kStoreInt32, kStoreInt64, kStoreFloat32, kStoreFloat64 };

struct IntegralTask {
  struct {
    Address image, table;
    Address band_sums;  // [band][width * channels]
  } at;
  int width, height, channels;
  int image_pitch, table_pitch;  // In elements.
  int squared;
  int store;
};
