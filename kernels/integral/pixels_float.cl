// Reads the pixels of float images. pixels_integer.cl is its twin.

typedef double Pixel;
typedef double8 Pixel8;

#define FIRST_PIXEL_TYPE kPixelFloat32
#define LAST_PIXEL_TYPE kPixelFloat64

int pixel_bytes(int type) { return type == kPixelFloat32 ? 4 : 8; }

Pixel pixel_at(global const void* image, int type, long index) {
  if (type == kPixelFloat32) return ((global const float*)image)[index];
  return ((global const double*)image)[index];
}

double8 pixels_at(global const void* image, int type, long index) {
  if (type == kPixelFloat32) return convert_double8(vload8(0, (global const float*)image + index));
  return vload8(0, (global const double*)image + index);
}

__attribute__((always_inline)) double4 four_pixels_at(global const void* image, int type,
                                                      long index, long step) {
  if (type == kPixelFloat32) {
    global const float* at = (global const float*)image + index;
    return convert_double4(step == 1 ? vload4(0, at)
                                     : (float4)(*at, at[step], at[2 * step], at[3 * step]));
  }
  global const double* at = (global const double*)image + index;
  return step == 1 ? vload4(0, at) : (double4)(*at, at[step], at[2 * step], at[3 * step]);
}

double square(Pixel pixel) { return pixel * pixel; }
