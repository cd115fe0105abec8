#include "common/codecs/tiff_sparse.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/numbers.h"

namespace ocula::codecs {
namespace {

double NoDataOf(const TiffFile& file) {
  const TIFFField* field = TIFFFindField(file.handle(), TIFFTAG_GDAL_NODATA, TIFF_ANY);
  if (field == nullptr || TIFFFieldDataType(field) != TIFF_ASCII) return 0;
  // libtiff gives the length of a tag only if it does not know that tag.
  const char* text = nullptr;
  uint32_t length = 0;
  if (TIFFFieldPassCount(field) == 0) {
    if (TIFFGetField(file.handle(), TIFFTAG_GDAL_NODATA, &text) != 0) length = std::strlen(text);
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(file.handle(), TIFFTAG_GDAL_NODATA, &length, &text);
  }
  const absl::string_view all(text, length);
  double value = 0;
  return absl::SimpleAtod(all.substr(0, all.find('\0')), &value) ? value : 0;
}

uint16_t HalfBitsOf(double value) {
  const uint16_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7E00;
  if (std::abs(value) >= 65520) return sign | 0x7C00;
  const int exponent = std::max(value == 0 ? -14 : std::ilogb(value), -14);
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(std::abs(value), 10 - exponent)));
}

uint64_t BitsOf(double value, int bits, int format) {
  if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return HalfBitsOf(value);
    return bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                      : std::bit_cast<uint64_t>(value);
  }
  const double count = std::ldexp(1, bits), least = format == SAMPLEFORMAT_INT ? -count / 2 : 0;
  return std::isnan(value) ? 0 : std::llrint(std::clamp(value, least, least + count - 1));
}

}  // namespace

bool IsMissing(const TiffFile& file, uint32_t block) {
  // Old-style JPEG may keep its data elsewhere.
  if (file.Tag<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_OJPEG) return false;
  return TIFFGetStrileOffset(file.handle(), block) == 0 ||
         TIFFGetStrileByteCount(file.handle(), block) == 0;
}

bool IsSparse(const TiffFile& file) {
  TIFF* tiff = file.handle();
  const uint32_t blocks =
      TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (uint32_t block = 0; block < blocks; ++block) {
    if (IsMissing(file, block)) return true;
  }
  return false;
}

void FillWithNoData(const TiffFile& file, int bits, int format, size_t row_bytes,
                    std::span<uint8_t> block) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t sample = BitsOf(NoDataOf(file), bits, format);
  for (size_t byte = 0; byte < row_bytes; ++byte) {
    // Whole bytes are in this machine's order, and other depths have their highest bits first.
    uint8_t packed = bits % 8 == 0 ? sample >> (byte * 8 % bits) : 0;
    for (size_t bit = byte * 8; bits % 8 != 0 && bit < byte * 8 + 8; ++bit)
      packed = packed << 1 | (sample >> (bits - 1 - bit % bits) & 1);
    block[byte] = packed;
  }
  for (size_t row = row_bytes; row < block.size(); row += row_bytes)
    std::ranges::copy(block.first(row_bytes), block.subspan(row).begin());
}

}  // namespace ocula::codecs
