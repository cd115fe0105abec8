#include "client/cli/io/box_pictures.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ocula::cli {

std::vector<uint8_t> ColourPixels(const Tensor& image) {
  const std::vector<float> values = image.ToVector<float>();
  float white = image.type() == ElementType::kUint8 ? 255 : 0;
  for (const float value : values) white = std::isfinite(value) ? std::max(white, value) : white;
  const int64_t channels = image.spec().channels();
  std::vector<uint8_t> pixels;
  for (int64_t first = 0; first < std::ssize(values); first += channels) {
    for (int colour = 0; colour < 3; ++colour) {
      const float value = values[first + (channels < 3 ? 0 : colour)];
      pixels.push_back(value > 0 && value <= white ? std::lround(value / white * 255) : 0);
    }
  }
  return pixels;
}

Tensor DrawBoxes(const Tensor& image, const Tensor& boxes) {
  const int64_t width = image.spec().columns();
  const int64_t height = image.spec().rows();
  std::vector<uint8_t> pixels = ColourPixels(image);
  const auto fill = [&](int64_t left, int64_t top, int64_t right, int64_t bottom) {
    constexpr std::array<uint8_t, 3> kGreen = {0, 255, 0};
    for (int64_t y = std::max<int64_t>(top, 0); y < std::min(bottom, height); ++y) {
      for (int64_t x = std::max<int64_t>(left, 0); x < std::min(right, width); ++x) {
        std::ranges::copy(kGreen, &pixels[3 * (y * width + x)]);
      }
    }
  };
  const std::vector<int64_t> numbers = boxes.ToVector<int64_t>();
  for (size_t i = 0; i < numbers.size(); i += 4) {
    const int64_t left = numbers[i], right = left + numbers[i + 2];
    const int64_t top = numbers[i + 1], bottom = top + numbers[i + 3];
    // Thick enough to show when a large picture is shrunk to fit a screen.
    const int64_t line = std::min({1 + std::max(width, height) / 800, right - left, bottom - top});
    fill(left, top, right, top + line);
    fill(left, bottom - line, right, bottom);
    fill(left, top, left + line, bottom);
    fill(right - line, top, right, bottom);
  }
  return *Tensor::FromVector({height, width, 3}, std::move(pixels));
}

}  // namespace ocula::cli
