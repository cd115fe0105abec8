// SIFT and ORB as plain loops in double precision. Images are grey, from 0 to 255.
#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "ocula/feature_options.h"

namespace ocula::reference {

struct Feature {
  double x = 0, y = 0, size = 0, angle = 0, response = 0;
  std::vector<int> descriptor;
};

// All of them, in no order.
std::vector<Feature> Sift(const Tensor& image, const FeatureOptions& options);
// `pairs` is the learnt table, which is data.
std::vector<Feature> Orb(const Tensor& image, const FeatureOptions& options,
                         std::span<const int8_t> pairs);

inline constexpr double kDegree = std::numbers::pi / 180;

// From 0 to 360, by the polynomial that OpenCV's angles come from.
inline double DegreesOf(double y, double x) {
  if (y < 0) return 360 - DegreesOf(-y, x);
  if (x < 0) return 180 - DegreesOf(y, -x);
  if (y > x) return 90 - DegreesOf(x, y);
  const double t = y == 0 ? 0 : y / x;
  return 57.283627 * t - 18.667446 * std::pow(t, 3) + 8.9140005 * std::pow(t, 5) -
         2.5397246 * std::pow(t, 7);
}

}  // namespace ocula::reference
