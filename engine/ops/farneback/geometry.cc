#include "engine/ops/farneback/geometry.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocula::engine::farneback {
namespace {

constexpr int kSmallestSide = 32;

// Half to even, as in OpenCV.
int Round(double value) { return static_cast<int>(std::nearbyint(value)); }

// 2 * radius + 1 weights that sum to one.
std::vector<double> Gaussian(int radius, double sigma) {
  std::vector<double> weights(2 * radius + 1, 1);
  for (int x = 1; x <= radius; ++x)
    weights[radius - x] = weights[radius + x] = std::exp(-x * x / (2 * sigma * sigma));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

std::vector<float> ToFloats(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<Layer> PyramidLayers(Size frame, const FlowOptions& options) {
  std::vector<Layer> layers = {{frame, 1}};
  while (std::ssize(layers) <= std::min(options.levels, kMaxFlowLevels + 1)) {
    const Layer& finer = layers.back();
    const double scale = finer.scale * options.pyr_scale;
    if (std::min(frame.width, frame.height) * scale < kSmallestSide) break;
    const Size halved = {(finer.size.width + 1) / 2, (finer.size.height + 1) / 2};
    const Size scaled = {Round(frame.width * scale), Round(frame.height * scale)};
    layers.push_back({options.fast_pyramids ? halved : scaled, scale});
  }
  return layers;
}

Sampling ResizeSampling(int source_size, int target_size) {
  const double step = static_cast<double>(source_size) / target_size;
  const auto rounded = static_cast<float>(step);
  return {.step = rounded,
          .step_rest = static_cast<float>(step - rounded),
          .origin = static_cast<float>((step - 1) / 2),
          .source_size = source_size};
}

std::vector<float> LayerBlur(double scale) {
  const double sigma = (1 / scale - 1) / 2;
  if (sigma <= 0) return {0.25F, 0.5F, 0.25F};
  return ToFloats(Gaussian(std::max(Round(5 * sigma) / 2, 1), sigma));
}

Window WindowOf(const FlowOptions& options) {
  const int radius = options.win_size / 2;
  if (options.window == FlowWindow::kGaussian) return {ToFloats(Gaussian(radius, 0.3 * radius))};
  // An even box has one tap more than it divides by, as in OpenCV.
  return {std::vector<float>(2 * radius + 1, 1),
          1 / static_cast<float>(options.win_size * options.win_size)};
}

std::vector<std::array<float, 4>> ExpansionWeights(const FlowOptions& options) {
  const int radius = options.poly_n;
  const std::vector<double> gaussian =
      Gaussian(radius, options.poly_sigma == 0 ? 0.3 * radius : options.poly_sigma);
  double second_moment = 0;
  double fourth_moment = 0;
  for (int x = -radius; x <= radius; ++x) {
    second_moment += x * x * gaussian[radius + x];
    fourth_moment += x * x * x * x * gaussian[radius + x];
  }
  const double spread = fourth_moment - second_moment * second_moment;
  std::vector<std::array<float, 4>> weights;
  for (int x = 0; x <= radius; ++x) {
    const double smooth = gaussian[radius + x];
    weights.push_back({static_cast<float>(smooth), static_cast<float>(x * smooth / second_moment),
                       static_cast<float>((x * x - second_moment) * smooth / spread), 0});
  }
  return weights;
}

}  // namespace ocula::engine::farneback
