// libpng reports errors by longjmp, which skips destructors. So every call into it runs inside
// Guarded(), in a frame that owns nothing.
#include "common/codecs/png_pixels.h"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/codecs/canvas.h"
#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula {
namespace {

using codecs::Canvas;

[[noreturn]] void KeepError(png_structp png, const char* message) {
  *static_cast<std::string*>(png_get_error_ptr(png)) = message;
  png_longjmp(png, 1);
}

void IgnoreWarning(png_structp /*png*/, const char* /*message*/) {}

template <typename Calls>
bool Guarded(png_structp png, const Calls& calls) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;
  calls();
  return true;
}

struct Source {
  absl::string_view rest;
  int64_t pixels_left = 0;
};

void ReadBytes(png_structp png, png_bytep target, size_t count) {
  Source& source = *static_cast<Source*>(png_get_io_ptr(png));
  if (source.rest.size() < count) {
    png_error(png, source.pixels_left < 0 ? "its data runs on past the image" : "it is truncated");
  }
  std::memcpy(target, source.rest.data(), count);
  source.rest.remove_prefix(count);
}

// libpng inflates whatever follows the last row, which may be a thousand times the file's size.
void CutOffAfterLastRow(png_structp png, png_row_infop row, png_bytep /*pixels*/) {
  constexpr size_t kTrailingBytes = 1 << 16;
  Source& source = *static_cast<Source*>(png_get_io_ptr(png));
  source.pixels_left -= row->width;
  if (source.pixels_left > 0 || source.rest.size() <= kTrailingBytes) return;
  source = {.rest = source.rest.substr(0, kTrailingBytes), .pixels_left = -1};
}

void WriteBytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

int ChannelsOf(png_structp png, png_infop info) {
  const int colours = png_get_color_type(png, info);
  if (colours == PNG_COLOR_TYPE_GRAY) return 1;
  const bool alpha =
      (colours & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  return alpha ? 4 : 3;
}

void ReadPixels(png_structp png, png_infop info, Canvas& canvas) {
  if (canvas.spec().channels() == 1) {
    png_set_expand_gray_1_2_4_to_8(png);
  } else {
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
    if (canvas.spec().channels() == 4) png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
  }
  png_set_swap(png);
  png_set_read_user_transform_fn(png, CutOffAfterLastRow);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (std::cmp_not_equal(png_get_rowbytes(png, info), canvas.spec().row_bytes())) {
    png_error(png, "its header is inconsistent");
  }
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t y = 0; y < canvas.spec().rows(); ++y) png_read_row(png, canvas.row(y), nullptr);
  }
}

}  // namespace

absl::Status codecs::ReadPng(absl::string_view file, CanvasFor canvas_for) {
  std::string error;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error, KeepError, IgnoreWarning);
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_read_struct(&png, &info, nullptr); };
  Source source{.rest = file};
  png_set_read_fn(png, &source, ReadBytes);
  const auto read_header = [&] {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Text and colour profiles are skipped, not inflated.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
  };
  if (!Guarded(png, read_header)) return Damaged("PNG", error);

  const ImageHeader header{
      .width = png_get_image_width(png, info),
      .height = png_get_image_height(png, info),
      .channels = ChannelsOf(png, info),
      .type = png_get_bit_depth(png, info) == 16 ? ElementType::kUint16 : ElementType::kUint8};
  OCULA_ASSIGN_OR_RETURN(Canvas* const canvas, canvas_for(header));
  if (canvas == nullptr) return absl::OkStatus();
  source.pixels_left = header.width * header.height;
  if (!Guarded(png, [&] { ReadPixels(png, info, *canvas); })) return Damaged("PNG", error);
  return absl::OkStatus();
}

bool FitsPng(const TensorSpec& spec) {
  const int64_t channels = spec.channels();
  return (spec.type == ElementType::kUint8 || spec.type == ElementType::kUint16) &&
         (spec.shape.size() == 2 || spec.shape.size() == 3) &&
         (channels == 1 || channels == 3 || channels == 4) && spec.bytes() > 0 &&
         std::max(spec.rows(), spec.columns()) <= PNG_UINT_31_MAX;
}

absl::StatusOr<std::string> EncodePng(const Tensor& image) {
  const TensorSpec& spec = image.spec();
  if (!FitsPng(spec)) {
    return Invalid("PNG holds uint8 or uint16 images of 1, 3 or 4 channels, not ", spec.ToString());
  }
  const int colours = (spec.channels() >= 3 ? PNG_COLOR_MASK_COLOR : 0) |
                      (spec.channels() == 4 ? PNG_COLOR_MASK_ALPHA : 0);
  std::string error;
  std::string file;
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, KeepError, IgnoreWarning);
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_write_struct(&png, &info); };
  png_set_write_fn(png, &file, WriteBytes, [](png_structp) {});
  const auto write = [&] {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, spec.columns(), spec.rows(), 8 * SizeOf(spec.type), colours,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // One filter, and runs alone: several times faster than the defaults, and little larger.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    png_set_bgr(png);
    png_set_swap(png);
    for (int64_t y = 0; y < spec.rows(); ++y) {
      png_write_row(png, reinterpret_cast<png_const_bytep>(image.row(y)));
    }
    png_write_end(png, nullptr);
  };
  if (!Guarded(png, write)) return Invalid("PNG encoding failed: ", error);
  return file;
}

}  // namespace ocula
