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

// A tensor as a call takes it. Each of the three converts.
class Input {
 public:
  using Source = std::variant<Tensor, EncodedImage, StoredImageName>;

  // NOLINTBEGIN(google-explicit-constructor)
  Input(Tensor tensor) : source_(std::move(tensor)) {}
  Input(EncodedImage image) : source_(std::move(image)) {}
  Input(StoredImageName name) : source_(std::move(name)) {}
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
