// Netpbm's PBM, PGM and PPM, plain (P1 to P3) and raw (P4 to P6). libnetpbm keeps its error
// handling in globals, so it cannot serve several threads.
#include <endian.h>

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/codecs/samples.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

struct Format {
  bool plain = false;
  bool bitmap = false;
  int64_t maxval = 1;
  ImageHeader header;
};

void SkipComment(absl::string_view& text) {
  if (absl::StartsWith(text, "#")) text = absl::ClippedSubstr(text, text.find_first_of("\r\n"));
}

// A plain bitmap's digits need no space between them, so there `most_digits` is 1.
absl::StatusOr<int64_t> TakeNumber(absl::string_view& text, size_t most_digits = 18) {
  while (absl::StartsWith(text = absl::StripLeadingAsciiWhitespace(text), "#")) SkipComment(text);
  if (text.empty()) return Truncated("PNM");
  int64_t number = 0;
  size_t digits = 0;
  for (; digits < std::min(text.size(), most_digits) && absl::ascii_isdigit(text[digits]); ++digits)
    number = number * 10 + (text[digits] - '0');
  if (digits == 0) {
    return Damaged("PNM", "it has \"", absl::CHexEscape(text.substr(0, 8)), "\" for a number");
  }
  text.remove_prefix(digits);
  return number;
}

// `text` starts where the header's last number ends.
absl::StatusOr<absl::string_view> RasterOf(absl::string_view text, int64_t bytes) {
  SkipComment(text);
  // One character ends the header, but programs on Windows write two.
  const bool two = absl::StartsWith(text, "\r\n") && std::ssize(text) == bytes + 2;
  text = absl::ClippedSubstr(text, two ? 2 : 1);
  if (std::ssize(text) < bytes) return Truncated("PNM");
  return text;
}

absl::Status ReadRawBitmap(absl::string_view text, Canvas& canvas) {
  const int64_t width = canvas.spec().columns(), height = canvas.spec().rows();
  const int64_t stride = (width + 7) / 8;
  OCULA_ASSIGN_OR_RETURN(const absl::string_view raster, RasterOf(text, stride * height));
  for (int64_t y = 0; y < height; ++y) {
    const auto* bits = reinterpret_cast<const uint8_t*>(raster.data() + y * stride);
    uint8_t* row = canvas.row(y);
    for (int64_t x = 0; x < width; ++x) row[x] = PackedSample(bits, x, 1) ^ 1;
  }
  return absl::OkStatus();
}

absl::Status CheckSample(int64_t value, const Format& format) {
  if (value <= format.maxval) return absl::OkStatus();
  return Damaged("PNM", "a sample is ", value, ", and maxval is ", format.maxval);
}

// Reads big-endian samples in place, and returns the greatest.
template <typename Sample>
Sample ToNativeOrder(std::span<Sample> samples) {
  Sample greatest = 0;
  for (Sample& sample : samples) {
    if constexpr (sizeof sample == 2) sample = be16toh(sample);
    greatest = std::max(greatest, sample);
  }
  return greatest;
}

absl::Status ReadRaw(absl::string_view text, const Format& format, Canvas& canvas) {
  if (format.bitmap) return ReadRawBitmap(text, canvas);
  const TensorSpec& spec = canvas.spec();
  OCULA_ASSIGN_OR_RETURN(const absl::string_view raster, RasterOf(text, spec.bytes()));
  uint8_t* pixels = canvas.row(0);
  CopyAsBgr(reinterpret_cast<const uint8_t*>(raster.data()), spec.rows() * spec.columns(), spec,
            pixels);
  const size_t count = spec.rows() * spec.row_elements();
  return CheckSample(spec.type == ElementType::kUint8
                         ? ToNativeOrder(std::span(pixels, count))
                         : ToNativeOrder(std::span(reinterpret_cast<uint16_t*>(pixels), count)),
                     format);
}

absl::Status ReadPlain(absl::string_view text, const Format& format, Canvas& canvas) {
  const TensorSpec& spec = canvas.spec();
  const int size = SizeOf(spec.type);
  const int64_t channels = spec.channels();
  const int64_t count = spec.bytes() / size;
  for (int64_t first = 0; first < count; first += channels) {
    for (int64_t channel = channels - 1; channel >= 0; --channel) {
      OCULA_ASSIGN_OR_RETURN(const int64_t value,
                             format.bitmap ? TakeNumber(text, 1) : TakeNumber(text));
      OCULA_RETURN_IF_ERROR(CheckSample(value, format));
      StoreSample(canvas.row(0), first + channel, size, format.bitmap ? 1 - value : value);
    }
  }
  return absl::OkStatus();
}

void StretchTo255(int64_t maxval, Canvas& canvas) {
  std::array<uint8_t, 256> levels{};
  for (int64_t value = 0; value <= maxval; ++value) levels[value] = value * 255 / maxval;
  for (uint8_t& sample : std::span(canvas.row(0), canvas.spec().bytes())) sample = levels[sample];
}

// Leaves `text` where the header's last number ends.
absl::StatusOr<Format> TakeHeader(absl::string_view& text) {
  const int kind = text[1] - '1';
  Format format{
      .plain = kind < 3, .bitmap = kind % 3 == 0, .header = {.channels = kind % 3 == 2 ? 3 : 1}};
  text.remove_prefix(2);
  OCULA_ASSIGN_OR_RETURN(format.header.width, TakeNumber(text));
  OCULA_ASSIGN_OR_RETURN(format.header.height, TakeNumber(text));
  if (!format.bitmap) {
    OCULA_ASSIGN_OR_RETURN(format.maxval, TakeNumber(text));
  }
  if (format.maxval < 1 || format.maxval > 65535) {
    return Damaged("PNM", "maxval is ", format.maxval, "; it must be from 1 to 65535");
  }
  if (format.maxval > 255) format.header.type = ElementType::kUint16;
  return format;
}

absl::StatusOr<Tensor> Decode(absl::string_view text, const AdmitImage& admit) {
  OCULA_ASSIGN_OR_RETURN(const Format format, TakeHeader(text));
  OCULA_ASSIGN_OR_RETURN(Canvas canvas, Canvas::Create(format.header, admit));
  OCULA_RETURN_IF_ERROR((format.plain ? ReadPlain : ReadRaw)(text, format, canvas));
  // Deeper samples are measurements, and stay as they are.
  if (format.maxval < 255) StretchTo255(format.maxval, canvas);
  return canvas.Upright();
}

// Raw images may follow one another, as in a pipe of video. Empty if none follows this one.
absl::string_view NextImage(absl::string_view text) {
  const absl::StatusOr<Format> format = TakeHeader(text);
  if (!format.ok() || format->plain) return {};
  const auto [width, height, channels, type, orientation] = format->header;
  if (height < 1 || width > kMaxDecodedPixels / height) return {};
  const int64_t bytes =
      height * (format->bitmap ? (width + 7) / 8 : width * channels * SizeOf(type));
  const absl::string_view rest = absl::StripLeadingAsciiWhitespace(
      absl::ClippedSubstr(RasterOf(text, bytes).value_or(""), bytes));
  const bool is_image = rest.size() > 2 && rest[0] == 'P' && rest[1] >= '1' && rest[1] <= '6' &&
                        absl::ascii_isspace(rest[2]);
  return is_image ? rest : absl::string_view();
}

}  // namespace

OpenedImage OpenPnm(absl::string_view file) {
  std::vector<absl::string_view> images;
  for (; !file.empty(); file = NextImage(file)) {
    if (images.size() == kMaxPages) return TooManyPages();
    images.push_back(file);
  }
  const auto count = static_cast<int>(images.size());
  return NewPages(count, [images = std::move(images)](int page, const AdmitImage& admit) {
    return Decode(images[page], admit);
  });
}

}  // namespace ocula::codecs
