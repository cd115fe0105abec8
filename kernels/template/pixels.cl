// Reading images, patterns and masks.

#define CACHE_LINE 64

typedef struct {
  global const void* start;
  struct Pixels layout;
} Picture;

Picture picture_at(Work work, Address address, struct Pixels layout) {
  const Picture picture = {locate(work, address), layout};
  return picture;
}

size_t index_of(struct Pixels layout, int x, int y, int channel) {
  return (size_t)y * layout.pitch + x * layout.channels + channel;
}

global const uchar* pixel_at(Picture picture, int x, int y) {
  const size_t index = index_of(picture.layout, x, y, 0);
  return (global const uchar*)picture.start + (picture.layout.is_float ? 4 * index : index);
}

uchar byte_at(Picture picture, int x, int y, int channel) {
  return ((global const uchar*)picture.start)[index_of(picture.layout, x, y, channel)];
}

float value_at(Picture picture, int x, int y, int channel) {
  if (!picture.layout.is_float) return byte_at(picture, x, y, channel);
  return ((global const float*)picture.start)[index_of(picture.layout, x, y, channel)];
}

// Any uint8 but zero weighs 1. A mask of one channel serves for all.
float weight_at(Picture mask, int x, int y, int channel) {
  if (mask.layout.channels == 0) return 1;
  const float value = value_at(mask, x, y, min(channel, mask.layout.channels - 1));
  return mask.layout.is_float || value == 0 ? value : 1;
}
