#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "ocula/tensor.h"

namespace ocula {

// The bytes of a PNG, JPEG, TIFF, WebP, GIF, BMP or PNM file, for the server to decode.
struct EncodedImage {
  std::string file;
  std::optional<int> page;  // From 0. Required if the file has several pages or frames.
};

// The descriptors of an image in one of the server's collections.
struct StoredImageName {
  std::string collection;
  int image = 0;
};

// A copy of a tensor that many calls use, such as a reference image, a template or a map. They name
// it by its hash, and send it only to a server that lacks it. That keeps it on the device, with
// whatever is computed from it alone. Make it once: it is thread-safe and cheap to copy.
class Cached {
 public:
  explicit Cached(const Tensor& tensor);

  const Tensor& tensor() const { return tensor_; }
  const std::string& hash() const { return hash_; }

 private:
  Tensor tensor_;
  std::string hash_;
};

// A tensor as a call takes it. Each of the four converts.
class Input {
 public:
  using Source = std::variant<Tensor, EncodedImage, StoredImageName, Cached>;

  // NOLINTBEGIN(google-explicit-constructor)
  Input(Tensor tensor) : source_(std::move(tensor)) {}
  Input(EncodedImage image) : source_(std::move(image)) {}
  Input(StoredImageName name) : source_(std::move(name)) {}
  Input(Cached cached) : source_(std::move(cached)) {}
  // NOLINTEND(google-explicit-constructor)

  const Source& source() const { return source_; }

 private:
  Source source_;
};

// One of a pipeline's inputs.
struct NamedInput {
  std::string name;
  Input input;
};

// How results come back. With kPng, each uint8 or uint16 image is a PNG file, as uint8 [bytes].
enum class Encoding { kRaw = 1, kPng };

}  // namespace ocula
