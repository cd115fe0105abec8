// Grey pixels, for the references that work on pyramids.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/reference/reference.h"

namespace ocula::reference {

inline int Round(double value) { return static_cast<int>(std::lrint(value)); }

template <typename T>
struct PictureOf {
  static PictureOf From(const Tensor& image) {
    return {static_cast<int>(image.spec().columns()), static_cast<int>(image.spec().rows()),
            image.ToVector<T>()};
  }

  T at(int x, int y) const { return pixels.at(y * width + x); }
  // With the border dcb|abcd|cba.
  T mirrored(int x, int y) const { return at(Mirror(x, width, false), Mirror(y, height, false)); }

  int width = 0;
  int height = 0;
  std::vector<T> pixels;
};

using Picture = PictureOf<int>;

template <typename Pixel>
auto MakePicture(int width, int height, const Pixel& pixel) {
  PictureOf<decltype(pixel(0, 0))> picture{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) picture.pixels.push_back(pixel(x, y));
  }
  return picture;
}

// Bilinear, with positions rounded to a 256th of a pixel.
inline Picture Shrink(const Picture& image, int width, int height) {
  const auto position = [](int index, int from, int to) {
    return std::min(Round((2.0 * index + 1) * from * 128 / to) - 128, (from - 1) * 256);
  };
  return MakePicture(width, height, [&](int column, int row) {
    const int x = position(column, image.width, width), y = position(row, image.height, height);
    const auto across = [&](int line) {
      return image.at(x / 256, line) * (256 - x % 256) +
             image.at((x + 255) / 256, line) * (x % 256);
    };
    return (across(y / 256) * (256 - y % 256) + across((y + 255) / 256) * (y % 256) + 32768) /
           65536;
  });
}

template <typename T>
PictureOf<double> Blur(const PictureOf<T>& image, double sigma, int radius) {
  std::vector<double> weights;
  double total = 0;
  for (int i = -radius; i <= radius; ++i)
    total += weights.emplace_back(std::exp(-i * i / (2 * sigma * sigma)));
  const auto along = [&](const auto& source, int across, int down) {
    return MakePicture(image.width, image.height, [&](int x, int y) {
      double sum = 0;
      for (int i = -radius; i <= radius; ++i)
        sum += weights[i + radius] * source.mirrored(x + i * across, y + i * down);
      return sum / total;
    });
  };
  return along(along(image, 1, 0), 0, 1);
}

}  // namespace ocula::reference
