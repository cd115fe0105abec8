// What cameras record beside the pixels.
#include <libexif/exif-data.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/codecs/tiff_file.h"

namespace ocula {
namespace {

class Exif {
 public:
  // From a JPEG file, or a block with or without its prefix.
  explicit Exif(absl::string_view bytes) {
    constexpr absl::string_view kPrefix("Exif\0\0", 6);
    constexpr size_t kLongestBlock = 65535, kLongestHeader = 1 << 20;
    if (bytes.empty()) return;
    const std::string block =
        absl::StartsWith(bytes, codecs::kJpegMagic)
            ? std::string(bytes.substr(0, kLongestHeader))
            : absl::StrCat(kPrefix, absl::StripPrefix(bytes, kPrefix).substr(0, kLongestBlock));
    data_.reset(exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()),
                                        block.size()));
  }

  int orientation() const {
    const ExifEntry* entry = Find(EXIF_IFD_0, EXIF_TAG_ORIENTATION);
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
      return codecs::kUpright;
    return exif_get_short(entry->data, order());
  }

  std::string Text(ExifTag tag) const {
    const ExifEntry* entry = Find(EXIF_IFD_0, tag);
    if (entry == nullptr || entry->data == nullptr) return "";
    const auto* text = reinterpret_cast<const char*>(entry->data);
    return {text, strnlen(text, entry->size)};
  }

  // 0 if it is missing.
  double Number(ExifTag tag) const {
    const ExifEntry* entry = Find(EXIF_IFD_EXIF, tag);
    if (entry == nullptr ||
        entry->size < std::max<unsigned>(exif_format_get_size(entry->format), 1))
      return 0;
    if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order());
    if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order());
    if (entry->format != EXIF_FORMAT_RATIONAL) return 0;
    const ExifRational ratio = exif_get_rational(entry->data, order());
    return ratio.denominator != 0 ? static_cast<double>(ratio.numerator) / ratio.denominator : 0;
  }

 private:
  const ExifEntry* Find(ExifIfd directory, ExifTag tag) const {
    return data_ != nullptr ? exif_content_get_entry(data_->ifd[directory], tag) : nullptr;
  }
  ExifByteOrder order() const { return exif_data_get_byte_order(data_.get()); }

  std::unique_ptr<ExifData, decltype(&exif_data_unref)> data_{nullptr, exif_data_unref};
};

// In diagonals of the picture, which resizing leaves as it is.
double FocalLengthIn(const Exif& exif) {
  if (const double on_film = exif.Number(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM); on_film > 0)
    return on_film / std::hypot(36, 24);
  constexpr double kCentimetres = 3;
  const double unit = exif.Number(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT) == kCentimetres ? 10 : 25.4;
  const double diagonal =
      std::hypot(exif.Number(EXIF_TAG_PIXEL_X_DIMENSION), exif.Number(EXIF_TAG_PIXEL_Y_DIMENSION));
  const double pixels =
      exif.Number(EXIF_TAG_FOCAL_LENGTH) * exif.Number(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION) / unit;
  return diagonal > 0 ? pixels / diagonal : 0;
}

}  // namespace

int codecs::OrientationIn(absl::string_view exif) { return Exif(exif).orientation(); }

PhotoInfo DescribePhoto(absl::string_view file) {
  std::string block;
  if (absl::StartsWith(file, "\x89PNG")) block = codecs::PngExif(file);
  if (absl::StartsWith(file, "RIFF")) block = codecs::WebpExif(file);
  const bool is_tiff = absl::StartsWith(file, "II") || absl::StartsWith(file, "MM");
  const Exif exif(is_tiff || absl::StartsWith(file, codecs::kJpegMagic) ? file : block);
  PhotoInfo info{exif.orientation(),
                 absl::StrCat(exif.Text(EXIF_TAG_MAKE), " ", exif.Text(EXIF_TAG_MODEL)),
                 FocalLengthIn(exif)};
  if (is_tiff) {
    // Its directory may lie anywhere.
    const auto tiff = codecs::TiffFile::Open(file);
    if (tiff.ok()) info.orientation = (*tiff)->Tag<uint16_t>(TIFFTAG_ORIENTATION);
  }
  if (info.orientation < codecs::kUpright || info.orientation > 8)
    info.orientation = codecs::kUpright;
  return info;
}

}  // namespace ocula
