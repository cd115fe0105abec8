// Windows and OS/2 bitmaps. The distributions have no library for them that is meant for untrusted
// files and also reads run-length coding.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/codecs/samples.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

enum Compression : uint32_t { kNone = 0, kRuns8 = 1, kRuns4 = 2, kMasks = 3, kAlphaMasks = 6 };

constexpr size_t kFileHeaderBytes = 14;
constexpr size_t kOs2HeaderBytes = 12;
constexpr size_t kInfoHeaderBytes = 40;

using Colour = std::array<uint8_t, 3>;

struct Bitmap {
  int64_t width = 0;
  int64_t height = 0;
  bool top_down = false;
  int bits = 0;
  uint32_t compression = kNone;
  std::array<uint32_t, 4> masks{};  // Blue, green, red and alpha.
  std::array<Colour, 256> palette{};
  absl::string_view pixels;

  bool has_palette() const { return bits <= 8; }
  int64_t RowAt(int64_t stored) const { return top_down ? stored : height - 1 - stored; }
};

// Zero beyond the end of `bytes`.
template <typename T>
T Field(absl::string_view bytes, size_t offset) {
  T value = 0;
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

bool IsSupported(int bits, uint32_t compression) {
  switch (compression) {
    case kNone:
      return bits == 24 || (bits <= 32 && std::has_single_bit<unsigned>(bits));
    case kRuns8:
      return bits == 8;
    case kRuns4:
      return bits == 4;
    case kMasks:
    case kAlphaMasks:
      return bits == 16 || bits == 32;
    default:
      return false;
  }
}

// The masks are in the longer headers, and follow the plain one.
std::array<uint32_t, 4> MasksOf(const Bitmap& bitmap, absl::string_view from_header,
                                size_t header_bytes) {
  if (bitmap.compression == kNone) {
    if (bitmap.bits == 16) return {0x1F, 0x3E0, 0x7C00, 0};
    return {0xFF, 0xFF00, 0xFF0000, 0};
  }
  const auto mask = [&](size_t i) {
    return Field<uint32_t>(from_header, kInfoHeaderBytes + 4 * i);
  };
  const bool alpha = bitmap.compression == kAlphaMasks || header_bytes >= kInfoHeaderBytes + 16;
  return {mask(2), mask(1), mask(0), alpha ? mask(3) : 0};
}

absl::StatusOr<Bitmap> ParseBitmap(absl::string_view file) {
  if (file.size() < kFileHeaderBytes + kOs2HeaderBytes) return Truncated("BMP");
  const size_t pixels_at = Field<uint32_t>(file, 10);
  const size_t header_bytes = Field<uint32_t>(file, kFileHeaderBytes);
  if (header_bytes < kOs2HeaderBytes || header_bytes > 124) {
    return Damaged("BMP", "its header has ", header_bytes, " bytes; it must have 12 to 124");
  }
  if (pixels_at < kFileHeaderBytes + header_bytes) {
    return Damaged("BMP", "its pixels start at byte ", pixels_at, ", inside its header");
  }
  if (pixels_at > file.size()) return Truncated("BMP");
  const absl::string_view from_header = file.substr(kFileHeaderBytes, pixels_at - kFileHeaderBytes);
  const absl::string_view header = from_header.substr(0, header_bytes);

  const bool os2 = header_bytes == kOs2HeaderBytes;
  const int64_t height = os2 ? Field<uint16_t>(header, 6) : Field<int32_t>(header, 8);
  Bitmap bitmap{.width = os2 ? Field<uint16_t>(header, 4) : Field<int32_t>(header, 4),
                .height = std::abs(height),
                .top_down = height < 0,
                .bits = Field<uint16_t>(header, os2 ? 10 : 14),
                .compression = Field<uint32_t>(header, 16),
                .pixels = file.substr(pixels_at)};
  if (!IsSupported(bitmap.bits, bitmap.compression)) {
    return Invalid("the BMP file has ", bitmap.bits, " bits a pixel and compression ",
                   bitmap.compression, "; it must have 1 to 32, plain, in runs or in bit fields");
  }
  if (!bitmap.has_palette()) {
    bitmap.masks = MasksOf(bitmap, from_header, header_bytes);
    return bitmap;
  }
  const absl::string_view palette = from_header.substr(header_bytes);
  const size_t entry_bytes = os2 ? 3 : 4;
  size_t colours = std::min(palette.size() / entry_bytes, size_t{1} << bitmap.bits);
  if (const size_t used = Field<uint32_t>(header, 32); used > 0) colours = std::min(colours, used);
  if (colours == 0) return Damaged("BMP", "it has no palette");
  for (size_t i = 0; i < colours; ++i)
    std::memcpy(bitmap.palette[i].data(), &palette[i * entry_bytes], sizeof(Colour));
  return bitmap;
}

int ChannelsOf(const Bitmap& bitmap) {
  if (!bitmap.has_palette()) return bitmap.masks[3] != 0 ? 4 : 3;
  const auto is_grey = [](const Colour& c) { return c[0] == c[1] && c[1] == c[2]; };
  return std::ranges::all_of(bitmap.palette, is_grey) ? 1 : 3;
}

// Sets `count` pixels from `x`, as far as the row goes, to the colours that `index_of` picks.
template <typename IndexOf>
void Paint(const Bitmap& bitmap, int64_t x, int64_t y, int64_t count, const IndexOf& index_of,
           Canvas& canvas) {
  uint8_t* row = canvas.row(bitmap.RowAt(y));
  count = std::min(count, bitmap.width - x);
  if (canvas.spec().channels() == 1) {
    for (int64_t i = 0; i < count; ++i) row[x + i] = bitmap.palette[index_of(i)][0];
  } else {
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(row + (x + i) * sizeof(Colour), &bitmap.palette[index_of(i)], sizeof(Colour));
  }
}

// Sets one channel of a row, whose pixels are `channels` apart, from the bits under `mask`.
template <typename Pixel>
void Unmask(const uint8_t* stored, int64_t width, uint32_t mask, int64_t channels, uint8_t* row) {
  const int shift = std::countr_zero(mask);
  const uint64_t most = mask >> shift;
  for (int64_t x = 0; x < width; ++x) {
    Pixel pixel = 0;
    std::memcpy(&pixel, stored + x * sizeof pixel, sizeof pixel);
    const uint64_t level = (pixel & mask) >> shift;
    row[x * channels] = most == 255 ? level : level * 255 / most;
  }
}

void UnpackMasked(const Bitmap& bitmap, const uint8_t* stored, int64_t channels, uint8_t* row) {
  const auto unmask = bitmap.bits == 16 ? Unmask<uint16_t> : Unmask<uint32_t>;
  for (int64_t channel = 0; channel < channels; ++channel) {
    const uint32_t mask = bitmap.masks[channel];
    if (mask != 0) unmask(stored, bitmap.width, mask, channels, row + channel);
  }
}

absl::Status ReadRows(const Bitmap& bitmap, Canvas& canvas) {
  const int64_t row_bytes = (bitmap.width * bitmap.bits + 7) / 8;
  const int64_t stride = (row_bytes + 3) / 4 * 4;
  if (std::ssize(bitmap.pixels) < (bitmap.height - 1) * stride + row_bytes) return Truncated("BMP");
  for (int64_t y = 0; y < bitmap.height; ++y) {
    const auto* stored = reinterpret_cast<const uint8_t*>(&bitmap.pixels[y * stride]);
    if (bitmap.has_palette()) {
      const auto index_of = [stored, bits = bitmap.bits](int64_t x) {
        return PackedSample(stored, x, bits);
      };
      Paint(bitmap, 0, y, bitmap.width, index_of, canvas);
    } else if (bitmap.bits == 24) {
      std::memcpy(canvas.row(bitmap.RowAt(y)), stored, row_bytes);
    } else {
      UnpackMasked(bitmap, stored, canvas.spec().channels(), canvas.row(bitmap.RowAt(y)));
    }
  }
  return absl::OkStatus();
}

// Pixels that the runs skip have the palette's first colour.
absl::Status ReadRuns(const Bitmap& bitmap, Canvas& canvas) {
  enum Escape { kEndOfRow, kEndOfImage, kJump };
  const auto first_colour = [](int64_t) { return 0; };
  for (int64_t y = 0; y < bitmap.height; ++y)
    Paint(bitmap, 0, y, bitmap.width, first_colour, canvas);

  const int per_byte = 8 / bitmap.bits;
  absl::string_view rest = bitmap.pixels;
  for (int64_t x = 0, y = 0; y < bitmap.height - 1 || (y < bitmap.height && x < bitmap.width);) {
    if (rest.size() < 2) return Truncated("BMP");
    const auto* code = reinterpret_cast<const uint8_t*>(rest.data());
    size_t length = 2;
    if (code[0] > 0) {
      const auto repeated = [&](int64_t i) {
        return PackedSample(code + 1, i % per_byte, bitmap.bits);
      };
      Paint(bitmap, x, y, code[0], repeated, canvas);
      x += code[0];
    } else if (code[1] == kEndOfRow) {
      x = 0;
      ++y;
    } else if (code[1] == kEndOfImage) {
      break;
    } else if (code[1] == kJump) {
      length += 2;
      if (rest.size() < length) return Truncated("BMP");
      x += code[2];
      y += code[3];
    } else {
      length += size_t{2} * ((code[1] * bitmap.bits + 15) / 16);
      if (rest.size() < length) return Truncated("BMP");
      const auto listed = [&](int64_t i) { return PackedSample(code + 2, i, bitmap.bits); };
      Paint(bitmap, x, y, code[1], listed, canvas);
      x += code[1];
    }
    rest.remove_prefix(length);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Tensor> DecodeBmp(absl::string_view file, const AdmitImage& admit) {
  OCULA_ASSIGN_OR_RETURN(const Bitmap bitmap, ParseBitmap(file));
  OCULA_ASSIGN_OR_RETURN(Canvas canvas,
                         Canvas::Create({bitmap.width, bitmap.height, ChannelsOf(bitmap)}, admit));
  const bool runs = bitmap.compression == kRuns8 || bitmap.compression == kRuns4;
  OCULA_RETURN_IF_ERROR(runs ? ReadRuns(bitmap, canvas) : ReadRows(bitmap, canvas));
  return canvas.Upright();
}

}  // namespace ocula::codecs
