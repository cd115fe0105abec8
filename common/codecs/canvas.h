// What the image decoders share: admission, memory for the pixels, orientation and errors.
#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/status.h"
#include "ocula/files.h"
#include "ocula/tensor.h"

namespace ocula::codecs {

// The value of EXIF's orientation, from 1 to 8, for an image that is stored as it is seen.
inline constexpr int kUpright = 1;

// The orientation in a block of EXIF data, with or without its "Exif" prefix, or else kUpright.
int OrientationIn(absl::string_view exif);

// An image as its file stores it, but with the channels and type that it is decoded to.
struct ImageHeader {
  int64_t width = 0;
  int64_t height = 0;
  int channels = 1;
  ElementType type = ElementType::kUint8;
  int orientation = kUpright;
};

// Packed rows for one decoder to fill. They start as zeros, so that no file can reveal what the
// memory held before.
class Canvas {
 public:
  // Returns the spec of the upright image.
  static absl::StatusOr<TensorSpec> Admit(const ImageHeader& header, const AdmitImage& admit);
  static absl::StatusOr<Canvas> Create(const ImageHeader& header, const AdmitImage& admit);
  // For a part of an image that has been admitted.
  static absl::StatusOr<Canvas> Create(const ImageHeader& header);

  // The spec as stored, before orientation.
  const TensorSpec& spec() const { return spec_; }
  uint8_t* row(int64_t y) { return pixels_.get() + y * row_bytes_; }

  // The finished image, which may share the canvas's memory.
  absl::StatusOr<Tensor> Upright() const;

 private:
  static absl::StatusOr<Canvas> Allocate(const TensorSpec& spec);
  absl::StatusOr<Tensor> AsTensor() const;

  TensorSpec spec_;
  int64_t row_bytes_ = 0;
  int orientation_ = kUpright;
  std::shared_ptr<uint8_t> pixels_;
};

template <typename... Parts>
absl::Status Damaged(absl::string_view format, const Parts&... cause) {
  return Invalid("the ", format, " file is damaged: ", cause...);
}

inline absl::Status Truncated(absl::string_view format) {
  return Damaged(format, "it is truncated");
}

// Each takes memory to list, however few bytes it has.
inline constexpr size_t kMaxPages = 1 << 17;

inline absl::Status TooManyPages() {
  return Exhausted("the file has more than ", kMaxPages, " pages or frames");
}

inline absl::Status CheckPage(int page, int count) {
  if (page >= 0 && page < count) return absl::OkStatus();
  return Invalid("page is ", page, "; the file has ", count, ", so it must be from 0 to ",
                 count - 1);
}

}  // namespace ocula::codecs
