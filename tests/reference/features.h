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

// From 0 to 360. The kernels' polynomial is within 0.01 of it.
inline double DegreesOf(double y, double x) {
  return std::fmod(std::atan2(y, x) / kDegree + 360, 360);
}

}  // namespace ocula::reference
