// What known-answer checks make their inputs and their answers from.
#pragma once

#include <vector>

#include "ocula/tensor.h"

namespace ocula::engine::known {

// Not multiples of any tile.
inline constexpr int kWidth = 301;
inline constexpr int kHeight = 70;

template <typename T, typename ValueAt>
std::vector<T> Grid(int width, int height, const ValueAt& value_at) {
  std::vector<T> values;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) values.push_back(static_cast<T>(value_at(x, y)));
  }
  return values;
}

template <typename T, typename ValueAt>
Tensor Image(int width, int height, const ValueAt& value_at) {
  return *Tensor::FromVector({height, width}, Grid<T>(width, height, value_at));
}

}  // namespace ocula::engine::known
