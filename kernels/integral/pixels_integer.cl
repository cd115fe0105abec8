// Reads the pixels of integer images. pixels_float.cl is its twin.
//
// The type is a value, not a build option, so that a few programs serve every image.

typedef int Pixel;
typedef int8 Pixel8;

#define FIRST_PIXEL_TYPE kPixelUint8
#define LAST_PIXEL_TYPE kPixelInt16

int pixel_bytes(int type) { return type == kPixelUint8 ? 1 : 2; }

Pixel pixel_at(global const void* image, int type, long index) {
  if (type == kPixelUint8) return ((global const uchar*)image)[index];
  if (type == kPixelUint16) return ((global const ushort*)image)[index];
  return ((global const short*)image)[index];
}

int8 pixels_at(global const void* image, int type, long index) {
  if (type == kPixelUint8) return convert_int8(vload8(0, (global const uchar*)image + index));
  if (type == kPixelUint16) return convert_int8(vload8(0, (global const ushort*)image + index));
  return convert_int8(vload8(0, (global const short*)image + index));
}

// Every square fits 32 unsigned bits.
uint square(Pixel pixel) { return (uint)pixel * (uint)pixel; }
uint8 squares(int8 pixels) { return as_uint8(pixels) * as_uint8(pixels); }
