#include <array>
#include <numeric>
#include <set>

#include "tests/reference/features.h"
#include "tests/reference/picture.h"

namespace ocula::reference {
namespace {

using Layer = PictureOf<double>;
using Octave = std::vector<Layer>;
using Spot = std::array<int, 3>;  // x, y and layer
using Vector = std::array<double, 3>;

constexpr int kBorder = 5;

Layer Blurred(const Layer& layer, double sigma) {
  return Blur(layer, sigma, Round(8 * sigma + 1) / 2);
}

Layer Doubled(const Layer& image, double shift) {
  return MakePicture(2 * image.width, 2 * image.height, [&](int column, int row) {
    const double x = std::clamp(column / 2.0 - shift, 0.0, image.width - 1.0),
                 y = std::clamp(row / 2.0 - shift, 0.0, image.height - 1.0);
    const auto across = [&](double line) {
      return std::lerp(image.at(Round(std::floor(x)), Round(line)),
                       image.at(Round(std::ceil(x)), Round(line)), x - std::floor(x));
    };
    return std::lerp(across(std::floor(y)), across(std::ceil(y)), y - std::floor(y));
  });
}

Spot Moved(Spot spot, int axis, int step) {
  spot.at(axis) += step;
  return spot;
}

double Difference(const Octave& octave, Spot spot) {
  const auto [x, y, layer] = spot;
  return octave[layer + 1].at(x, y) - octave[layer].at(x, y);
}

bool IsExtremum(const Octave& octave, Spot spot, double least) {
  const double value = Difference(octave, spot);
  for (int i = 0; i < 27; ++i) {
    const double other =
        Difference(octave, {spot[0] + i % 3 - 1, spot[1] + i / 3 % 3 - 1, spot[2] + i / 9 - 1});
    if (value > 0 ? other > value : other < value) return false;
  }
  return std::abs(value) > least;
}

double Determinant(const std::array<Vector, 3>& m) {
  double sum = 0;
  for (int i = 0; i < 3; ++i)
    sum +=
        m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
  return sum;
}

struct Extremum {
  Spot spot;
  Vector offset;
  double response = 0;
};

// Follows the vertex of the quadratic through a spot's neighbours, until it is the nearest spot.
std::optional<Extremum> Settle(const Octave& octave, Spot spot, const FeatureOptions& options) {
  const auto at = [&](Spot where) { return Difference(octave, where) / 255; };
  const Spot least = {kBorder, kBorder, 1},
             most = {octave[0].width - 1 - kBorder, octave[0].height - 1 - kBorder,
                     options.octave_layers};
  for (int move = 0; move < 5; ++move) {
    Vector slope{}, offset{};
    std::array<Vector, 3> hessian{};
    for (int i = 0; i < 3; ++i) {
      const Spot after = Moved(spot, i, 1), before = Moved(spot, i, -1);
      slope[i] = (at(after) - at(before)) / 2;
      for (int j = 0; j < 3; ++j) {
        hessian[i][j] = i == j ? at(after) + at(before) - 2 * at(spot)
                               : (at(Moved(after, j, 1)) - at(Moved(after, j, -1)) -
                                  at(Moved(before, j, 1)) + at(Moved(before, j, -1))) /
                                     4;
      }
    }
    for (int i = 0; i < 3 && Determinant(hessian) != 0; ++i) {
      std::array<Vector, 3> replaced = hessian;
      replaced[i] = slope;
      offset[i] = -Determinant(replaced) / Determinant(hessian);
    }
    if (std::ranges::all_of(offset, [](double each) { return std::abs(each) < 0.5; })) {
      const double response = std::abs(
          at(spot) + std::inner_product(slope.begin(), slope.end(), offset.begin(), 0.0) / 2);
      const double trace = hessian[0][0] + hessian[1][1],
                   area = hessian[0][0] * hessian[1][1] - hessian[0][1] * hessian[0][1],
                   ratio = options.edge_threshold;
      if (response * options.octave_layers < options.contrast_threshold ||
          trace * trace * ratio >= (ratio + 1) * (ratio + 1) * area)
        break;
      return Extremum{spot, offset, response};
    }
    for (int i = 0; i < 3; ++i) {
      spot[i] += Round(std::clamp(offset[i], -1e6, 1e6));
      if (spot[i] < least[i] || spot[i] > most[i]) return std::nullopt;
    }
  }
  return std::nullopt;
}

// visit(x, y, length, degrees), with offsets from the centre and angles anticlockwise.
template <typename Visit>
void ForEachGradient(const Layer& layer, Spot centre, int radius, const Visit& visit) {
  for (int y = std::max(centre[1] - radius, 1); y <= std::min(centre[1] + radius, layer.height - 2);
       ++y) {
    for (int x = std::max(centre[0] - radius, 1);
         x <= std::min(centre[0] + radius, layer.width - 2); ++x) {
      const double across = layer.at(x + 1, y) - layer.at(x - 1, y),
                   up = layer.at(x, y - 1) - layer.at(x, y + 1);
      visit(x - centre[0], y - centre[1], std::hypot(across, up), DegreesOf(up, across));
    }
  }
}

std::vector<double> Orientations(const Layer& layer, Spot centre, double sigma) {
  std::array<double, 36> bins{}, smooth{};
  ForEachGradient(layer, centre, Round(4.5 * sigma),
                  [&](int x, int y, double length, double degrees) {
                    bins[Round(degrees / 10) % 36] +=
                        length * std::exp(-(x * x + y * y) / (2 * 2.25 * sigma * sigma));
                  });
  for (int i = 0; i < 36; ++i)
    smooth[i] = 6 * bins[i] + 4 * (bins[(i + 1) % 36] + bins[(i + 35) % 36]) + bins[(i + 2) % 36] +
                bins[(i + 34) % 36];
  std::vector<double> angles;
  for (int i = 0; i < 36; ++i) {
    const double before = smooth[(i + 35) % 36], after = smooth[(i + 1) % 36];
    if (smooth[i] > std::max(before, after) && smooth[i] >= 0.8 * std::ranges::max(smooth))
      angles.push_back(
          std::fmod(360 + 10 * (i + (before - after) / (before - 2 * smooth[i] + after) / 2), 360));
  }
  return angles;
}

// Each bin takes a gradient's share by a tent along each of its three axes.
std::vector<int> Descriptor(const Layer& layer, Spot centre, double sigma, double angle,
                            bool root) {
  const double cell = 3 * sigma, cosine = std::cos(angle * kDegree),
               sine = std::sin(angle * kDegree);
  const auto tent = [](double distance) { return std::max(1 - std::abs(distance), 0.0); };
  std::vector<double> bins(128);
  ForEachGradient(layer, centre, Round(cell * std::sqrt(2) * 2.5),
                  [&](int x, int y, double length, double degrees) {
                    const double across = (x * cosine - y * sine) / cell,
                                 down = (x * sine + y * cosine) / cell;
                    for (int i = 0; i < 16; ++i) {
                      const int column = i % 4, row = i / 4;
                      const double share = tent(across + 1.5 - column) * tent(down + 1.5 - row);
                      for (int direction = 0; share > 0 && direction < 8; ++direction)
                        bins[8 * i + direction] +=
                            share * tent(std::remainder((degrees - angle) / 45 - direction, 8)) *
                            length * std::exp(-(across * across + down * down) / 8);
                    }
                  });
  const auto length = [&] {
    return std::sqrt(std::inner_product(bins.begin(), bins.end(), bins.begin(), 0.0));
  };
  const double limit = 0.2 * length();
  for (double& bin : bins) bin = std::min(bin, limit);
  std::vector<int> bytes(bins.size());
  std::ranges::transform(bins, bytes.begin(), [scale = 512 / length()](double bin) {
    return std::min(Round(bin * scale), 255);
  });
  const double sum = std::reduce(bytes.begin(), bytes.end());
  for (int& byte : bytes) byte = root ? std::min(Round(512 * std::sqrt(byte / sum)), 255) : byte;
  return bytes;
}

void AddFeatures(const Octave& octave, double scale, const FeatureOptions& options,
                 std::vector<Feature>& features) {
  const int layers = options.octave_layers;
  const double least = std::floor(0.5 * options.contrast_threshold / layers * 255);
  std::set<Spot> seen;
  for (int layer = 1; layer <= layers; ++layer) {
    for (int y = kBorder; y < octave[0].height - kBorder; ++y) {
      for (int x = kBorder; x < octave[0].width - kBorder; ++x) {
        if (!IsExtremum(octave, {x, y, layer}, least)) continue;
        const std::optional<Extremum> found = Settle(octave, {x, y, layer}, options);
        if (!found || !seen.insert(found->spot).second) continue;
        const auto [spot, offset, response] = *found;
        const double sigma = options.sigma * std::exp2((spot[2] + offset[2]) / layers);
        for (const double angle : Orientations(octave[spot[2]], spot, sigma)) {
          features.push_back({(spot[0] + offset[0]) * scale, (spot[1] + offset[1]) * scale,
                              2 * sigma * scale, 360 - angle, response,
                              Descriptor(octave[spot[2]], spot, sigma, angle, options.root)});
        }
      }
    }
  }
}

}  // namespace

std::vector<Feature> Sift(const Tensor& image, const FeatureOptions& options) {
  Layer first = Layer::From(image);
  double scale = options.upscale == Upscale::kNone ? 1 : 0.5;
  if (scale < 1) first = Doubled(first, options.upscale == Upscale::kShifted ? 0.25 : 0);
  first = Blurred(first,
                  std::sqrt(std::max(std::pow(options.sigma, 2) - std::pow(0.5 / scale, 2), 0.01)));
  const auto variance = [&](int layer) {
    return std::pow(options.sigma, 2) * std::exp2(2.0 * layer / options.octave_layers);
  };
  std::vector<Feature> features;
  while (std::min(first.width, first.height) > 2 * kBorder) {
    Octave octave = {first};
    for (int layer = 1; layer < options.octave_layers + 3; ++layer)
      octave.push_back(Blurred(octave.back(), std::sqrt(variance(layer) - variance(layer - 1))));
    AddFeatures(octave, scale, options, features);
    first = MakePicture(first.width / 2, first.height / 2, [&](int x, int y) {
      return octave[options.octave_layers].at(2 * x, 2 * y);
    });
    scale *= 2;
  }
  return features;
}

}  // namespace ocula::reference
