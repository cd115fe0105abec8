// libpng reports errors by longjmp, which skips destructors. So every call into it runs inside
// Guarded(), in a frame that owns nothing.
#include <png.h>

#include <csetjmp>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "common/codecs/codecs.h"
#include "common/status.h"

namespace ocula::codecs {
namespace {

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

void ReadBytes(png_structp png, png_bytep target, size_t count) {
  auto& rest = *static_cast<absl::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) png_error(png, "it is truncated");
  std::memcpy(target, rest.data(), count);
  rest.remove_prefix(count);
}

void WriteBytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
}

// Asks for 8 or 16 bits of grey, BGR or BGRA.
void ChooseLayout(png_structp png, png_infop info) {
  const int colours = png_get_color_type(png, info);
  if (colours == PNG_COLOR_TYPE_GRAY) {
    png_set_expand_gray_1_2_4_to_8(png);
  } else {
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_bgr(png);
  }
  png_set_swap(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);
}

}  // namespace

absl::StatusOr<Tensor> DecodePng(absl::string_view file) {
  std::string error;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error, KeepError, IgnoreWarning);
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_read_struct(&png, &info, nullptr); };
  png_set_read_fn(png, &file, ReadBytes);
  const auto damaged = [&] { return Invalid("the PNG file is damaged: ", error); };
  const auto read_header = [&] {
    png_read_info(png, info);
    ChooseLayout(png, info);
  };
  if (!Guarded(png, read_header)) return damaged();

  const auto type = png_get_bit_depth(png, info) == 16 ? ElementType::kUint16 : ElementType::kUint8;
  OCULA_ASSIGN_OR_RETURN(const TensorSpec spec,
                         ImageSpec(type, png_get_image_width(png, info),
                                   png_get_image_height(png, info), png_get_channels(png, info)));
  std::string pixels(spec.bytes(), 0);
  std::vector<png_bytep> rows(spec.rows());
  for (int64_t y = 0; y < spec.rows(); ++y) {
    rows[y] = reinterpret_cast<png_bytep>(pixels.data() + y * spec.row_bytes());
  }
  if (!Guarded(png, [&] { png_read_image(png, rows.data()); })) return damaged();
  OCULA_ASSIGN_OR_RETURN(Tensor image, Tensor::FromBytes(spec, std::move(pixels)));

  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exif_size, &exif) == 0) return image;
  return ApplyOrientation(
      image, absl::StrCat(absl::string_view("Exif\0\0", 6),
                          absl::string_view(reinterpret_cast<char*>(exif), exif_size)));
}

absl::StatusOr<std::string> EncodePng(const Tensor& image) {
  const TensorSpec& spec = image.spec();
  const int64_t channels = spec.channels();
  if ((spec.type != ElementType::kUint8 && spec.type != ElementType::kUint16) || image.empty() ||
      spec.shape.size() < 2 || spec.shape.size() > 3 || channels == 2 || channels > 4) {
    return Invalid("PNG holds uint8 or uint16 images of 1, 3 or 4 channels, not ", spec.ToString(),
                   "; use .npy");
  }
  const int colours =
      (channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) | (channels == 4 ? PNG_COLOR_MASK_ALPHA : 0);
  std::string error;
  std::string file;
  png_structp png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, KeepError, IgnoreWarning);
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_write_struct(&png, &info); };
  png_set_write_fn(png, &file, WriteBytes, [](png_structp) {});
  const auto write = [&] {
    png_set_IHDR(png, info, spec.columns(), spec.rows(), 8 * SizeOf(spec.type), colours,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, 3);  // Several times faster than the default, and little larger.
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

}  // namespace ocula::codecs
