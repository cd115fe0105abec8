#include <array>

#include "tests/reference/features.h"
#include "tests/reference/picture.h"

namespace ocula::reference {
namespace {

// The most by which nine consecutive pixels of the circle are all brighter, or all darker.
int Contrast(const Picture& level, int x, int y) {
  constexpr std::array kSines = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  int best = 0;
  for (int first = 0; first < 16; ++first) {
    std::array<int, 9> arc{};
    for (int i = 0; i < 9; ++i)
      arc[i] = level.mirrored(x + kSines[(first + i) % 16], y + kSines[(first + i + 4) % 16]) -
               level.at(x, y);
    best = std::max({best, std::ranges::min(arc), -std::ranges::max(arc)});
  }
  return best;
}

double Harris(const Picture& level, int column, int row) {
  double xx = 0, yy = 0, xy = 0;
  for (int y = row - 3; y <= row + 3; ++y) {
    for (int x = column - 3; x <= column + 3; ++x) {
      double across = 0, down = 0;
      for (int i = -1; i <= 1; ++i) {
        across += (2 - std::abs(i)) * (level.at(x + 1, y + i) - level.at(x - 1, y + i));
        down += (2 - std::abs(i)) * (level.at(x + i, y + 1) - level.at(x + i, y - 1));
      }
      xx += across * across;
      yy += down * down;
      xy += across * down;
    }
  }
  return (xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)) / std::pow(4 * 7 * 255, 4);
}

struct Corner {
  int x = 0, y = 0;
  double response = 0;
};

std::vector<Corner> BestCorners(const Picture& level, size_t count, const FeatureOptions& options) {
  const Picture contrasts =
      MakePicture(level.width, level.height, [&](int x, int y) { return Contrast(level, x, y); });
  std::vector<Corner> corners;
  for (int y = options.border; y < level.height - options.border; ++y) {
    for (int x = options.border; x < level.width - options.border; ++x) {
      int to_beat = options.fast_threshold;
      for (int i = 0; i < 9; ++i)
        to_beat = std::max(to_beat, i == 4 ? 0 : contrasts.at(x + i % 3 - 1, y + i / 3 - 1));
      if (contrasts.at(x, y) > to_beat) corners.push_back({x, y, contrasts.at(x, y) - 1.0});
    }
  }
  const auto sort = [&corners] {
    std::ranges::sort(
        corners, {}, [](const Corner& each) { return std::tuple(-each.response, each.y, each.x); });
  };
  sort();
  if (options.score == CornerScore::kHarris && count > 0) {
    const double least = corners.size() > 2 * count ? corners[2 * count - 1].response : 0;
    std::erase_if(corners, [least](const Corner& each) { return each.response < least; });
    for (Corner& each : corners) each.response = Harris(level, each.x, each.y);
    sort();
  }
  corners.resize(std::min(corners.size(), count));
  return corners;
}

double AngleAt(const Picture& level, const Corner& corner) {
  double across = 0, down = 0;
  for (int y = -15; y <= 15; ++y) {
    for (int x = -15; x <= 15; ++x) {
      const int longer = std::max(std::abs(x), std::abs(y)),
                shorter = std::min(std::abs(x), std::abs(y));
      if (longer > Round(std::sqrt(15 * 15 - shorter * shorter))) continue;
      across += x * level.mirrored(corner.x + x, corner.y + y);
      down += y * level.mirrored(corner.x + x, corner.y + y);
    }
  }
  return DegreesOf(down, across);
}

std::vector<int> Descriptor(const PictureOf<double>& blurred, const Corner& corner, double angle,
                            std::span<const int8_t> pairs) {
  const double cosine = std::cos(angle * kDegree), sine = std::sin(angle * kDegree);
  const auto look = [&](size_t index) {
    const double x = pairs[index], y = pairs[index + 1];
    return Round(blurred.mirrored(corner.x + Round(x * cosine - y * sine),
                                  corner.y + Round(x * sine + y * cosine)));
  };
  std::vector<int> bytes(32);
  for (size_t bit = 0; bit < 256; ++bit)
    bytes[bit / 8] |= (look(4 * bit) < look(4 * bit + 2) ? 1 : 0) << bit % 8;
  return bytes;
}

}  // namespace

std::vector<Feature> Orb(const Tensor& image, const FeatureOptions& options,
                         std::span<const int8_t> pairs) {
  const Picture whole = Picture::From(image);
  const int all = options.max_features.value_or(500);
  const double ratio = 1 / options.scale_factor;
  std::vector<Feature> features;
  Picture level = whole;
  for (int number = 0, left = all; number < options.levels; ++number) {
    const double scale = std::pow(options.scale_factor, number);
    if (std::min(Round(whole.width / scale), Round(whole.height / scale)) == 0) break;
    level = Shrink(level, Round(whole.width / scale), Round(whole.height / scale));
    const int share = number + 1 == options.levels
                          ? left
                          : std::min(left, Round(all * (1 - ratio) /
                                                 (1 - std::pow(ratio, options.levels)) / scale));
    left -= share;
    const PictureOf<double> blurred = Blur(level, 2, 3);
    for (const Corner& corner : BestCorners(level, share, options)) {
      const double angle = AngleAt(level, corner);
      features.push_back({corner.x * scale, corner.y * scale, 31 * scale, angle, corner.response,
                          Descriptor(blurred, corner, angle, pairs)});
    }
  }
  return features;
}

}  // namespace ocula::reference
