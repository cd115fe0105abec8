#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tests/reference/reference.h"

namespace ocula::reference {
namespace {

using Weights = std::vector<double>;

struct Plane {
  int width = 0;
  int height = 0;
  std::vector<double> values;

  double at(int x, int y) const { return values[y * width + x]; }

  // The position must be inside.
  double Bilinear(double x, double y) const {
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const int right = std::min(left + 1, width - 1);
    const int bottom = std::min(top + 1, height - 1);
    return std::lerp(std::lerp(at(left, top), at(right, top), x - left),
                     std::lerp(at(left, bottom), at(right, bottom), x - left), y - top);
  }
};

template <typename ValueAt>
Plane Make(int width, int height, const ValueAt& value_at) {
  Plane plane{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) plane.values.push_back(value_at(x, y));
  }
  return plane;
}

Plane Channel(const Tensor& image, int channel, double gain) {
  const std::vector<double> values = image.ToVector<double>();
  const TensorSpec& spec = image.spec();
  return Make(static_cast<int>(spec.columns()), static_cast<int>(spec.rows()), [&](int x, int y) {
    return gain * values[(y * spec.columns() + x) * spec.channels() + channel];
  });
}

Weights Gaussian(int radius, double sigma) {
  Weights weights;
  for (int x = -radius; x <= radius; ++x)
    weights.push_back(x == 0 ? 1 : std::exp(-0.5 * std::pow(x / sigma, 2)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

enum class Edge { kReplicate, kReflect101 };

Plane Correlate(const Plane& source, const Weights& across, const Weights& down, Edge edge) {
  const auto pass = [edge](const Plane& plane, const Weights& weights, int step_x, int step_y) {
    const auto inside = [edge](int at, int size) {
      return edge == Edge::kReplicate ? std::clamp(at, 0, size - 1) : Mirror(at, size, false);
    };
    const int radius = static_cast<int>(weights.size()) / 2;
    return Make(plane.width, plane.height, [&](int x, int y) {
      double sum = 0;
      for (int i = -radius; i <= radius; ++i) {
        sum += weights[i + radius] *
               plane.at(inside(x + i * step_x, plane.width), inside(y + i * step_y, plane.height));
      }
      return sum;
    });
  };
  return pass(pass(source, across, 1, 0), down, 0, 1);
}

Plane Resize(const Plane& source, int width, int height, double gain) {
  const auto position = [](int at, int from, int to) {
    return std::clamp((at + 0.5) * from / to - 0.5, 0.0, from - 1.0);
  };
  return Make(width, height, [&](int x, int y) {
    return gain *
           source.Bilinear(position(x, source.width, width), position(y, source.height, height));
  });
}

Plane AverageAreas(const Plane& source, int width, int height) {
  const double cell_width = 1.0 * source.width / width;
  const double cell_height = 1.0 * source.height / height;
  const auto share = [](int pixel, int cell, double size) {
    return std::max(0.0,
                    std::min(pixel + 1.0, (cell + 1) * size) - std::max(1.0 * pixel, cell * size)) /
           size;
  };
  const Plane narrower = Make(width, source.height, [&](int x, int y) {
    double sum = 0;
    for (int i = 0; i < source.width; ++i) sum += share(i, x, cell_width) * source.at(i, y);
    return sum;
  });
  return Make(width, height, [&](int x, int y) {
    double sum = 0;
    for (int i = 0; i < source.height; ++i) sum += share(i, y, cell_height) * narrower.at(x, i);
    return sum;
  });
}

Plane LayerImage(Plane frame, int level, const FlowOptions& options) {
  if (options.fast_pyramids) {
    const Weights binomial = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
    for (int i = 0; i < level; ++i) {
      const Plane blurred = Correlate(frame, binomial, binomial, Edge::kReflect101);
      frame = Make((frame.width + 1) / 2, (frame.height + 1) / 2,
                   [&](int x, int y) { return blurred.at(2 * x, 2 * y); });
    }
    return frame;
  }
  const auto round = [](double value) { return static_cast<int>(std::nearbyint(value)); };
  const double scale = std::pow(options.pyr_scale, level);
  const double sigma = (1 / scale - 1) / 2;
  const Weights blur = level == 0 ? Weights{0.25, 0.5, 0.25}
                                  : Gaussian(std::max(round(5 * sigma) | 1, 3) / 2, sigma);
  return Resize(Correlate(frame, blur, blur, Edge::kReflect101), round(frame.width * scale),
                round(frame.height * scale), 1);
}

// bx, by, Axx, Ayy, Axy.
using Polynomials = std::array<Plane, 5>;

Polynomials Expand(const Plane& image, const FlowOptions& options) {
  const int radius = options.poly_n;
  std::array<Weights, 5> moments;
  moments[0] = Gaussian(radius, options.poly_sigma > 0 ? options.poly_sigma : 0.3 * radius);
  for (int power = 1; power <= 4; ++power) {
    for (int x = -radius; x <= radius; ++x)
      moments[power].push_back(x * moments[power - 1][x + radius]);
  }
  const double m2 = std::accumulate(moments[2].begin(), moments[2].end(), 0.0);
  const double m4 = std::accumulate(moments[4].begin(), moments[4].end(), 0.0);
  const Plane mean = Correlate(image, moments[0], moments[0], Edge::kReplicate);
  const auto coefficient = [&](int x_power, int y_power, double mean_weight, double divisor) {
    const Plane sum = Correlate(image, moments[x_power], moments[y_power], Edge::kReplicate);
    return Make(image.width, image.height, [&](int x, int y) {
      return (sum.at(x, y) - mean_weight * mean.at(x, y)) / divisor;
    });
  };
  return {coefficient(1, 0, 0, m2), coefficient(0, 1, 0, m2), coefficient(2, 0, m2, m4 - m2 * m2),
          coefficient(0, 2, m2, m4 - m2 * m2), coefficient(1, 1, 0, 2 * m2 * m2)};
}

using Field = std::array<Plane, 2>;

// Gxx, Gxy, Gyy, vx, vy.
std::array<double, 5> TermsAt(const Polynomials& first, const Polynomials& second,
                              const Field& flow, int x, int y) {
  const int width = first[0].width;
  const int height = first[0].height;
  const double dx = flow[0].at(x, y);
  const double dy = flow[1].at(x, y);
  const bool inside = x + dx >= 0 && x + dx < width - 1 && y + dy >= 0 && y + dy < height - 1;
  double weight = 1;
  for (const int distance : {x, y, width - 1 - x, height - 1 - y}) {
    if (distance < 5) weight *= distance < 2 ? 0.14 : 0.4472;
  }
  const auto a = [&](int i) {
    return weight * (inside ? (first[i].at(x, y) + second[i].Bilinear(x + dx, y + dy)) / 2
                            : first[i].at(x, y));
  };
  const auto b = [&](int i) {
    return weight * (first[i].at(x, y) - (inside ? second[i].Bilinear(x + dx, y + dy) : 0)) / 2;
  };
  const double axx = a(2);
  const double ayy = a(3);
  const double axy = a(4);
  const double rx = b(0) + axx * dx + axy * dy;
  const double ry = b(1) + axy * dx + ayy * dy;
  return {axx * axx + axy * axy, axy * (axx + ayy), ayy * ayy + axy * axy, axx * rx + axy * ry,
          axy * rx + ayy * ry};
}

void Iterate(const Polynomials& first, const Polynomials& second, const FlowOptions& options,
             Field& flow) {
  const int width = flow[0].width;
  const int height = flow[0].height;
  std::array<Plane, 5> terms;
  terms.fill({width, height});
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const std::array<double, 5> values = TermsAt(first, second, flow, pixel % width, pixel / width);
    for (size_t i = 0; i < terms.size(); ++i) terms[i].values.push_back(values[i]);
  }
  const int radius = options.win_size / 2;
  const Weights window = options.window == FlowWindow::kGaussian
                             ? Gaussian(radius, 0.3 * radius)
                             : Weights(2 * radius + 1, 1.0 / options.win_size);
  for (Plane& plane : terms) plane = Correlate(plane, window, window, Edge::kReplicate);
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const auto term = [&](int i) { return terms[i].values[pixel]; };
    const double determinant = term(0) * term(2) - term(1) * term(1) + 0.001;
    flow[0].values[pixel] = (term(2) * term(3) - term(1) * term(4)) / determinant;
    flow[1].values[pixel] = (term(0) * term(4) - term(1) * term(3)) / determinant;
  }
}

}  // namespace

std::vector<double> Farneback(const Tensor& first, const Tensor& second,
                              const std::optional<Tensor>& initial_flow,
                              const FlowOptions& options) {
  const auto side = static_cast<double>(std::min(first.spec().rows(), first.spec().columns()));
  int coarsest = 0;
  while (coarsest < options.levels && side * std::pow(options.pyr_scale, coarsest + 1) >= 32)
    ++coarsest;

  Field flow;
  for (int level = coarsest; level >= 0; --level) {
    const auto expand = [&](const Tensor& frame) {
      return Expand(
          LayerImage(Channel(frame, 0, options.intensity_scale.value_or(1)), level, options),
          options);
    };
    const Polynomials earlier = expand(first);
    const Polynomials later = expand(second);
    const int width = earlier[0].width;
    const int height = earlier[0].height;
    for (int axis = 0; axis < 2; ++axis) {
      if (level < coarsest) {
        flow[axis] = Resize(flow[axis], width, height, 1 / options.pyr_scale);
      } else if (initial_flow) {
        flow[axis] = AverageAreas(Channel(*initial_flow, axis, std::pow(options.pyr_scale, level)),
                                  width, height);
      } else {
        flow[axis] = Make(width, height, [](int /*x*/, int /*y*/) { return 0.0; });
      }
    }
    for (int i = 0; i < options.iterations; ++i) Iterate(earlier, later, options, flow);
  }
  std::vector<double> vectors;
  for (size_t i = 0; i < flow[0].values.size(); ++i)
    vectors.insert(vectors.end(), {flow[0].values[i], flow[1].values[i]});
  return vectors;
}

}  // namespace ocula::reference
