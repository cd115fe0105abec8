// libjpeg reports errors by longjmp, which skips destructors. So every call into it runs inside
// Guarded(), in a frame that owns nothing.
#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <cstdio>
#include <future>
#include <string>
#include <thread>
#include <vector>

// clang-format off: jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

// A scan of a few bytes can cost a pass over the whole image. Encoders write about ten.
constexpr int kMaxScans = 100;
constexpr int kExifMarker = JPEG_APP0 + 1;

struct Decoder {
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&jpeg); }

  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  std::jmp_buf escape{};
  bool ran_out = false;
  int orientation = kUpright;
  bool has_exif = false;
  absl::Status failure;
};

template <typename Jpeg>
Decoder& DecoderOf(Jpeg* jpeg) {
  return *static_cast<Decoder*>(jpeg->client_data);
}

template <typename Calls>
bool Guarded(Decoder& decoder, const Calls& calls) {
  if (setjmp(decoder.escape) != 0) return false;
  calls();
  return true;
}

[[noreturn]] void Fail(j_common_ptr jpeg) {
  Decoder& decoder = DecoderOf(jpeg);
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  decoder.failure = decoder.ran_out ? Truncated("JPEG")
                                    : Invalid("the JPEG file cannot be decoded: ", message.data());
  std::longjmp(decoder.escape, 1);
}

// Cameras cause some warnings that lose no pixels. After the others, libjpeg would make pixels up.
void JudgeWarning(j_common_ptr jpeg, int level) {
  if (level >= 0) return;
  Decoder& decoder = DecoderOf(jpeg);
  switch (jpeg->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_EXTRANEOUS_DATA:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
      return;
    case JWRN_JPEG_EOF:
      // Within a Huffman scan, another warning follows if any of it is missing.
      decoder.ran_out = true;
      if (decoder.jpeg.input_scan_number > 0 && decoder.jpeg.arith_code == FALSE) return;
      [[fallthrough]];
    default:
      Fail(jpeg);
  }
}

void LimitScans(j_common_ptr jpeg) {
  Decoder& decoder = DecoderOf(jpeg);
  if (decoder.jpeg.input_scan_number <= kMaxScans) return;
  decoder.failure = Invalid("the JPEG file has more than ", kMaxScans, " scans");
  std::longjmp(decoder.escape, 1);
}

// Reads the first EXIF segment where it lies. Saving markers instead takes quadratic time.
boolean ReadExif(j_decompress_ptr jpeg) {
  Decoder& decoder = DecoderOf(jpeg);
  const JOCTET* bytes = jpeg->src->next_input_byte;
  const absl::string_view rest(reinterpret_cast<const char*>(bytes), jpeg->src->bytes_in_buffer);
  const int length = rest.size() < 2 ? 2 : std::max(bytes[0] << 8 | bytes[1], 2);
  const absl::string_view segment = absl::ClippedSubstr(rest, 2, length - 2);
  if (!decoder.has_exif && absl::StartsWith(segment, "Exif")) {
    decoder.has_exif = true;
    decoder.orientation = OrientationIn(segment);
  }
  jpeg->src->skip_input_data(jpeg, length);
  return TRUE;
}

// Whether the scans that were read have given every coefficient all of its bits.
bool HasEveryScan(const jpeg_decompress_struct& jpeg) {
  for (int component = 0; component < jpeg.num_components; ++component) {
    if (jpeg.comp_info[component].quant_table == nullptr) return false;
    if (jpeg.coef_bits != nullptr && std::ranges::count(jpeg.coef_bits[component], 0) != DCTSIZE2)
      return false;
  }
  return true;
}

// JPEG files store ink inverted, so that 255 is none.
void InkToBgr(std::span<const uint8_t> cmyk, uint8_t* bgr) {
  for (size_t i = 0; i < cmyk.size(); i += 4) {
    for (const size_t ink : {2, 1, 0}) *bgr++ = (cmyk[i + ink] * cmyk[i + 3] + 127) / 255;
  }
}

absl::Status ReadHeader(Decoder& decoder, absl::string_view file) {
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  jpeg.client_data = &decoder;
  jpeg.err = jpeg_std_error(&decoder.errors);
  decoder.errors.error_exit = Fail;
  decoder.errors.emit_message = JudgeWarning;
  decoder.progress.progress_monitor = LimitScans;
  Guarded(decoder, [&] {
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &decoder.progress;
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_set_marker_processor(&jpeg, kExifMarker, ReadExif);
    jpeg_read_header(&jpeg, TRUE);
  });
  return decoder.failure;
}

absl::Status ReadRows(Decoder& decoder, Canvas& canvas, int64_t first, int64_t end) {
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  const bool ink = jpeg.out_color_space == JCS_CMYK;
  std::vector<uint8_t> cmyk(ink ? size_t{4} * jpeg.image_width : 0);
  const auto read = [&] {
    jpeg_start_decompress(&jpeg);
    if (first > 0) jpeg_skip_scanlines(&jpeg, first);
    for (int64_t y = first; y < end; ++y) {
      JSAMPROW row = ink ? cmyk.data() : canvas.row(y);
      jpeg_read_scanlines(&jpeg, &row, 1);
      if (ink) InkToBgr(cmyk, canvas.row(y));
    }
  };
  if (!Guarded(decoder, read)) return decoder.failure;
  return decoder.ran_out && !HasEveryScan(jpeg) ? Truncated("JPEG") : absl::OkStatus();
}

// Skipping a row takes half as long as decoding it. So while cores are idle, a second decoder skips
// two thirds of a large photograph and decodes the rest, which saves a third of the wait.
absl::Status ReadAllRows(Decoder& decoder, absl::string_view file, Canvas& canvas) {
  constexpr int64_t kLeastPixels = 500'000;
  static std::atomic<unsigned> under_way = 0;
  const bool has_spare_core = 2 * ++under_way <= std::thread::hardware_concurrency();
  const absl::Cleanup leave = [] { --under_way; };
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  const int64_t rows = canvas.spec().rows(), split = 2 * rows / 3;
  const bool is_plain_luminance = jpeg.out_color_space == JCS_GRAYSCALE &&
                                  jpeg.comp_info->h_samp_factor == jpeg.max_h_samp_factor &&
                                  jpeg.comp_info->v_samp_factor == jpeg.max_v_samp_factor &&
                                  jpeg_has_multiple_scans(&jpeg) == FALSE;
  if (!has_spare_core || !is_plain_luminance || canvas.spec().bytes() < kLeastPixels)
    return ReadRows(decoder, canvas, 0, rows);
  std::future<absl::Status> bottom =
      std::async([&, file, reduction = jpeg.scale_denom]() -> absl::Status {
        Decoder second;
        OCULA_RETURN_IF_ERROR(ReadHeader(second, file));
        second.jpeg.out_color_space = JCS_GRAYSCALE;
        second.jpeg.scale_denom = reduction;
        return ReadRows(second, canvas, split, rows);
      });
  absl::Status status = ReadRows(decoder, canvas, 0, split);
  status.Update(bottom.get());
  return status;
}

// `reduce` is null unless grey will do.
absl::StatusOr<Tensor> Decode(absl::string_view file, const AdmitImage& admit,
                              const ChooseReduction& reduce) {
  Decoder decoder;
  OCULA_RETURN_IF_ERROR(ReadHeader(decoder, file));
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  // Grey is then the file's luminance, and the colours are skipped.
  if (reduce && jpeg.jpeg_color_space == JCS_YCbCr) jpeg.out_color_space = JCS_GRAYSCALE;
  const bool grey = jpeg.out_color_space == JCS_GRAYSCALE;
  if (!grey && jpeg.out_color_space != JCS_CMYK) jpeg.out_color_space = JCS_EXT_BGR;
  ImageHeader header{.width = jpeg.image_width,
                     .height = jpeg.image_height,
                     .channels = grey ? 1 : 3,
                     .orientation = decoder.orientation};
  OCULA_ASSIGN_OR_RETURN(const TensorSpec whole, Canvas::Admit(header, admit));
  // libjpeg's smaller transforms give the means of blocks.
  if (reduce && grey) jpeg.scale_denom = reduce(whole);
  header.width /= jpeg.scale_denom;
  header.height /= jpeg.scale_denom;
  OCULA_ASSIGN_OR_RETURN(Canvas canvas, Canvas::Create(header));
  OCULA_RETURN_IF_ERROR(ReadAllRows(decoder, file, canvas));
  return canvas.Upright();
}

}  // namespace

absl::StatusOr<Tensor> DecodeJpeg(absl::string_view file, const AdmitImage& admit) {
  return Decode(file, admit, nullptr);
}

absl::StatusOr<Tensor> DecodeJpegForGrey(absl::string_view file, const AdmitImage& admit,
                                         const ChooseReduction& reduce) {
  return Decode(file, admit, reduce);
}

}  // namespace ocula::codecs
