#include <libexif/exif-data.h>

#include <cstring>
#include <memory>

#include "common/codecs/codecs.h"

namespace ocula::codecs {
namespace {

constexpr int kUpright = 1;

int OrientationOf(absl::string_view exif) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(exif.data()), exif.size()),
      exif_data_unref);
  if (data == nullptr) return kUpright;
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return kUpright;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace

absl::StatusOr<Tensor> ApplyOrientation(const Tensor& image, absl::string_view exif) {
  const int orientation = OrientationOf(exif);
  if (orientation <= kUpright || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  const TensorSpec& stored = image.spec();
  TensorSpec upright = stored;
  if (transposed) std::swap(upright.shape[0], upright.shape[1]);
  const int64_t pixel_bytes = stored.channels() * SizeOf(stored.type);
  std::string bytes(upright.bytes(), 0);
  char* target = bytes.data();
  for (int64_t y = 0; y < upright.rows(); ++y) {
    for (int64_t x = 0; x < upright.columns(); ++x, target += pixel_bytes) {
      int64_t column = transposed ? y : x;
      int64_t row = transposed ? x : y;
      if (from_right) column = stored.columns() - 1 - column;
      if (from_bottom) row = stored.rows() - 1 - row;
      std::memcpy(target, image.row(row) + column * pixel_bytes, pixel_bytes);
    }
  }
  return Tensor::FromBytes(upright, std::move(bytes));
}

}  // namespace ocula::codecs
