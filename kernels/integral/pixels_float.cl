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

double square(Pixel pixel) { return pixel * pixel; }
