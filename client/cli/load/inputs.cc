#include "client/cli/load/inputs.h"

#include <cmath>
#include <limits>
#include <random>

#include "common/status.h"

namespace ocula::cli {
namespace {

// `value` gives the element at an index.
template <typename T>
absl::StatusOr<Tensor> FillAs(const Shape& shape, const auto& value) {
  double bytes = sizeof(T);
  for (const int64_t extent : shape) bytes *= static_cast<double>(extent);
  if (bytes > std::numeric_limits<int32_t>::max()) {
    return Exhausted("an input of ", TensorSpec{ElementTypeOf<T>(), shape}.ToString(),
                     " is too large; no message may pass 2 GiB");
  }
  std::vector<T> elements(static_cast<size_t>(bytes) / sizeof(T));
  for (int i = 0; i < std::ssize(elements); ++i) elements[i] = static_cast<T>(value(i));
  return Tensor::FromVector(shape, std::move(elements));
}

absl::StatusOr<Tensor> Fill(ElementType type, const Shape& shape, const auto& value) {
  switch (type) {
    case ElementType::kUint8:
      return FillAs<uint8_t>(shape, value);
    case ElementType::kUint16:
      return FillAs<uint16_t>(shape, value);
    case ElementType::kFloat32:
      return FillAs<float>(shape, value);
    default:
      return Invalid("cannot make inputs of ", NameOf(type), "; give a file of them");
  }
}

// Waves that bend each other, so that no shift but zero maps the texture onto itself.
float Texture(float x, float y) {
  return 127.5F + 70 * std::sin(0.19F * x + 2 * std::sin(0.053F * y)) +
         55 * std::sin(0.23F * y + 3 * std::sin(0.041F * x));
}

}  // namespace

absl::StatusOr<Tensor> MakeImage(Size size, int channels, ElementType type, Point origin) {
  Shape shape = {size.height, size.width};
  if (channels > 1) shape.push_back(channels);
  return Fill(type, shape, [&](int index) {
    const int pixel = index / channels;
    const int row = pixel / size.width;
    return Texture(static_cast<float>(origin.x + pixel % size.width + index % channels),
                   static_cast<float>(origin.y + row));
  });
}

absl::StatusOr<Tensor> MakeDescriptors(int rows, int length, ElementType type, int seed) {
  std::mt19937 random(seed);
  return Fill(type, {rows, length},
              [&](int) { return std::ldexp(static_cast<double>(random()), -24); });
}

}  // namespace ocula::cli
