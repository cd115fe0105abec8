#include "client/cli/flow_pictures.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ocula::cli {
namespace {

// A few wild vectors must not wash the picture out, nor must noise in a still scene look fast.
float FullSpeed(const std::vector<float>& vectors) {
  std::vector<float> speeds;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    const float speed = std::hypot(vectors[i], vectors[i + 1]);
    if (std::isfinite(speed)) speeds.push_back(speed);
  }
  if (speeds.empty()) return 1;
  const auto percentile = speeds.begin() + std::ssize(speeds) * 99 / 100;
  std::ranges::nth_element(speeds, percentile);
  return std::max(*percentile, 1.0F);
}

}  // namespace

Tensor ColourWheel(const Tensor& flow) {
  const std::vector<float> vectors = flow.ToVector<float>();
  const float full_speed = FullSpeed(vectors);
  std::vector<uint8_t> picture;
  for (size_t i = 0; i < vectors.size(); i += 2) {
    const float speed = std::hypot(vectors[i], vectors[i + 1]);
    const float saturation = std::min(speed / full_speed, 1.0F);
    const float sixths = std::atan2(vectors[i + 1], vectors[i]) * 3 / std::numbers::pi_v<float>;
    // Where blue, green and red stand on the wheel.
    for (const float place : {4.0F, 2.0F, 0.0F}) {
      const float fade = std::clamp(std::abs(std::remainder(sixths - place, 6.0F)) - 1, 0.0F, 1.0F);
      picture.push_back(std::isfinite(speed) ? std::lround(255 * (1 - saturation * fade)) : 0);
    }
  }
  return *Tensor::FromVector({flow.spec().rows(), flow.spec().columns(), 3}, std::move(picture));
}

}  // namespace ocula::cli
