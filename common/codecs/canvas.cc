#include "common/codecs/canvas.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "common/huge_pages.h"

namespace ocula::codecs {
namespace {

bool IsTurned(int orientation) { return orientation > kUpright && orientation <= 8; }
bool IsTransposed(int orientation) { return IsTurned(orientation) && orientation >= 5; }

TensorSpec UprightSpec(TensorSpec spec, int orientation) {
  if (IsTransposed(orientation)) std::swap(spec.shape[0], spec.shape[1]);
  return spec;
}

// Packs `count` pixels that lie `step` bytes apart.
void Gather(const uint8_t* source, int64_t step, int64_t count, int64_t pixel_bytes,
            uint8_t* target) {
  const auto copy = [&](auto size) {
    for (int64_t i = 0; i < count; ++i) std::memcpy(target + i * size, source + i * step, size);
  };
  // A photograph's pixels are worth copies of a constant size, which need no call.
  if (pixel_bytes == 1) return copy(std::integral_constant<int64_t, 1>());
  pixel_bytes == 3 ? copy(std::integral_constant<int64_t, 3>()) : copy(pixel_bytes);
}

}  // namespace

absl::StatusOr<TensorSpec> Canvas::Admit(const ImageHeader& header, const AdmitImage& admit) {
  if (header.width < 1 || header.height < 1) {
    return Invalid("the image is ", header.width, "x", header.height, "; it must have pixels");
  }
  if (header.width > kMaxDecodedPixels / header.height) {
    return Exhausted("the image is ", header.width, "x", header.height, "; at most ",
                     kMaxDecodedPixels, " pixels are decoded");
  }
  TensorSpec spec{header.type, {header.height, header.width}};
  if (header.channels > 1) spec.shape.push_back(header.channels);
  spec = UprightSpec(spec, header.orientation);
  OCULA_RETURN_IF_ERROR(admit(spec));
  return spec;
}

absl::StatusOr<Canvas> Canvas::Create(const ImageHeader& header, const AdmitImage& admit) {
  OCULA_ASSIGN_OR_RETURN(const TensorSpec upright, Admit(header, admit));
  // Swapping the sides undoes itself.
  OCULA_ASSIGN_OR_RETURN(Canvas canvas, Allocate(UprightSpec(upright, header.orientation)));
  canvas.orientation_ = header.orientation;
  return canvas;
}

absl::StatusOr<Canvas> Canvas::Create(const ImageHeader& header) {
  return Create(header, [](const TensorSpec&) { return absl::OkStatus(); });
}

absl::StatusOr<Canvas> Canvas::Allocate(const TensorSpec& spec) {
  Canvas canvas;
  canvas.spec_ = spec;
  canvas.row_bytes_ = spec.row_bytes();
  // calloc touches no page, so a short file that declares a large image costs little.
  canvas.pixels_.reset(static_cast<uint8_t*>(std::calloc(spec.bytes(), 1)), std::free);
  if (canvas.pixels_ == nullptr) return Exhausted("there is no memory for ", spec.ToString());
  PreferHugePages(canvas.pixels_.get(), spec.bytes());
  return canvas;
}

absl::StatusOr<Tensor> Canvas::AsTensor() const {
  return Tensor::View(spec_, std::as_bytes(std::span(pixels_.get(), spec_.bytes())), 0, pixels_);
}

absl::StatusOr<Tensor> Canvas::Upright() const {
  if (!IsTurned(orientation_)) return AsTensor();
  const bool from_right = orientation_ == 2 || orientation_ == 3 || orientation_ >= 7;
  const bool from_bottom =
      orientation_ == 3 || orientation_ == 4 || orientation_ == 6 || orientation_ == 7;
  const int64_t pixel_bytes = spec_.channels() * SizeOf(spec_.type);
  const uint8_t* corner = pixels_.get() + (from_right ? row_bytes_ - pixel_bytes : 0) +
                          (from_bottom ? spec_.bytes() - row_bytes_ : 0);
  int64_t x_step = from_right ? -pixel_bytes : pixel_bytes;
  int64_t y_step = from_bottom ? -row_bytes_ : row_bytes_;
  if (IsTransposed(orientation_)) std::swap(x_step, y_step);

  OCULA_ASSIGN_OR_RETURN(Canvas upright, Allocate(UprightSpec(spec_, orientation_)));
  const int64_t width = upright.spec_.columns();
  constexpr int64_t kBand = 64;  // Columns copied together, so that a transposition stays in cache.
  for (int64_t left = 0; left < width; left += kBand) {
    for (int64_t y = 0; y < upright.spec_.rows(); ++y) {
      Gather(corner + (y * y_step + left * x_step), x_step, std::min(kBand, width - left),
             pixel_bytes, upright.row(y) + left * pixel_bytes);
    }
  }
  return upright.AsTensor();
}

}  // namespace ocula::codecs
