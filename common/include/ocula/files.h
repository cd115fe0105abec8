// Tensors to and from files. Every function is thread-safe.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ocula/tensor.h"

namespace ocula {

// The most pixels that an image file may declare.
inline constexpr int64_t kMaxDecodedPixels = int64_t{1} << 30;

// Judges an image by the spec that it will have once decoded.
using AdmitImage = std::function<absl::Status(const TensorSpec&)>;

// The pages of an image file, or the frames of its animation. Thumbnails, and the smaller levels of
// a pyramid, are not among them. Not thread-safe.
class ImagePages {
 public:
  // Takes a PNG, JPEG, TIFF, WebP, GIF, BMP or PNM file, recognised by content, which must outlive
  // the result. It need not be trusted, and nothing is printed.
  static absl::StatusOr<std::unique_ptr<ImagePages>> Open(absl::string_view file);

  virtual ~ImagePages() = default;

  // At least 1.
  virtual int count() const = 0;

  // One of them, upright. Colour, and grey with alpha, come out as BGR or BGRA. Grey stays grey, 16
  // bits stay 16, and a TIFF file's signed or float samples keep their type.
  //
  // `admit` is called once, when only the header has been read, and its error is returned as it is.
  // Time and memory are then in proportion to the sizes of the file and of the admitted image, but
  // a frame may need up to kMaxDecodedPixels of earlier ones, unless they are decoded in order.
  virtual absl::StatusOr<Tensor> Decode(int page, const AdmitImage& admit) = 0;
};

// Opens a file and decodes one page. Without `page`, the file must have only one.
absl::StatusOr<Tensor> DecodeImage(absl::string_view file, const AdmitImage& admit,
                                   std::optional<int> page = std::nullopt);

// What a photograph's EXIF data says.
struct PhotoInfo {
  int orientation = 1;      // From 1 to 8. Decoding undoes it.
  std::string camera;       // Its make and model, with a space between.
  double focal_length = 0;  // In diagonals of the picture, or 0 if it is not known.
};
// What is missing or damaged keeps its default.
PhotoInfo DescribePhoto(absl::string_view file);

// Whether this is a uint8 or uint16 image, grey, BGR or BGRA, with at least one pixel.
bool FitsPng(const TensorSpec& spec);

// Encodes an image that fits, favouring speed over size.
absl::StatusOr<std::string> EncodePng(const Tensor& image);

// Decodes an image file of one page, .npy, .npz of one array, or .flo, recognised by content.
absl::StatusOr<Tensor> DecodeTensor(absl::string_view contents);

// Reads and decodes such a file, or one whose name ends in .fvecs, .ivecs or .bvecs. Errors name
// the path.
absl::StatusOr<Tensor> ReadTensorFile(const std::filesystem::path& path);

// Writes .png, .npy or .flo, by extension. An existing file is replaced only by a whole new one.
absl::Status WriteTensorFile(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace ocula
