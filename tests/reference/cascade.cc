#include "tests/reference/cascade.h"

#include <algorithm>
#include <cmath>

#include "tests/reference/picture.h"

namespace ocula::reference {
namespace {

double SumOf(const Picture& layer, Point window, const Rect& area, bool tilted) {
  const int x = window.x + area.x;
  const int y = window.y + area.y;
  double sum = 0;
  for (int down = 0; down < area.height; ++down) {
    for (int across = 0; across < area.width; ++across) {
      // A tilted cell is two pixels, one above the other.
      sum += tilted ? layer.at(x - 1 + across - down, y + across + down) +
                          layer.at(x - 1 + across - down, y + across + down + 1)
                    : layer.at(x + across, y + down);
    }
  }
  return sum;
}

bool IsInSubset(const Picture& layer, Point window, const Rect& first_cell,
                const std::vector<int>& subset) {
  const auto cell = [&](Point at) {
    const auto [x, y, width, height] = first_cell;
    return SumOf(layer, window, {x + at.x * width, y + at.y * height, width, height}, false);
  };
  int pattern = 0;
  for (const Point at : {Point{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}})
    pattern = 2 * pattern + (cell(at) >= cell({1, 1}) ? 1 : 0);
  return (subset[pattern / 32] >> pattern % 32 & 1) != 0;
}

// How many stages a window passes, or -1 if it is flat.
int StagesPassed(const Picture& layer, Point window, const CascadeModel& cascade) {
  double area = 0, sum = 0, squares = 0;
  for (int y = 1; y < cascade.window.height - 1; ++y) {
    for (int x = 1; x < cascade.window.width - 1; ++x) {
      const double pixel = layer.at(window.x + x, window.y + y);
      area += 1;
      sum += pixel;
      squares += pixel * pixel;
    }
  }
  const double norm = std::sqrt(area * squares - sum * sum);
  const bool is_lbp = cascade.feature_type == CascadeModel::FeatureType::kLbp;
  if (!is_lbp && norm <= 10 * area) return -1;

  int passed = 0;
  for (const auto& [threshold, trees] : cascade.stages) {
    double votes = 0;
    for (const auto& [nodes, leaves] : trees) {
      int next = 0;
      do {
        const CascadeModel::Node& node = nodes[next];
        const auto& [rectangles, tilted] = cascade.features[node.feature];
        double value = 0;
        for (const auto& [box, weight] : rectangles)
          value += weight * SumOf(layer, window, box, tilted);
        const bool goes_left = is_lbp ? IsInSubset(layer, window, rectangles[0].area, node.subset)
                                      : value / norm < node.threshold;
        next = goes_left ? node.left : node.right;
      } while (next > 0);
      votes += leaves[-next];
    }
    if (votes < threshold - 1e-5) break;
    ++passed;
  }
  return passed;
}

bool AreSimilar(const Rect& a, const Rect& b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y),
                   std::abs(a.x + a.width - b.x - b.width),
                   std::abs(a.y + a.height - b.y - b.height)}) <=
         0.2 * (std::min(a.width, b.width) + std::min(a.height, b.height)) / 2;
}

bool IsInside(const Rect& inner, const Rect& outer) {
  const int dx = Round(0.2 * outer.width);
  const int dy = Round(0.2 * outer.height);
  return inner.x >= outer.x - dx && inner.x + inner.width <= outer.x + outer.width + dx &&
         inner.y >= outer.y - dy && inner.y + inner.height <= outer.y + outer.height + dy;
}

}  // namespace

std::vector<Rect> CascadeCandidates(const Tensor& image, const CascadeModel& cascade,
                                    double scale_factor) {
  const Picture whole{static_cast<int>(image.spec().columns()),
                      static_cast<int>(image.spec().rows()), image.ToVector<int>()};
  const auto [width, height] = cascade.window;
  const int stripes = (whole.width - width + 32) / 32;
  std::vector<Rect> candidates;
  double factor = 1;
  while (Round(width * factor) <= whole.width && Round(height * factor) <= whole.height) {
    const auto scale = static_cast<float>(factor);
    factor *= scale_factor;
    const auto down = [scale](int length) { return Round(static_cast<float>(length) / scale); };
    const auto up = [scale](int length) { return Round(static_cast<float>(length) * scale); };
    const Picture layer = Shrink(whole, down(whole.width), down(whole.height));
    const int step = scale < 2 ? 2 : 1;
    const int rows_in_stripe =
        std::max(((layer.height - height + 1) / step + stripes - 1) / stripes, 1);
    for (int y = 0; y + height <= layer.height && y < stripes * rows_in_stripe * step; y += step) {
      for (int x = 0; x + width <= layer.width; x += step) {
        const int passed = StagesPassed(layer, {x, y}, cascade);
        if (passed == std::ssize(cascade.stages))
          candidates.push_back({up(x), up(y), up(width), up(height)});
        if (passed == 0) x += step;
      }
    }
  }
  return candidates;
}

std::vector<std::pair<Rect, int>> GroupRectangles(const std::vector<Rect>& candidates,
                                                  int min_neighbors) {
  std::vector<std::pair<Rect, int>> groups;
  for (std::vector<Rect> rest = candidates; !rest.empty();) {
    std::vector<Rect> chain = {rest.back()};
    rest.pop_back();
    for (size_t i = 0; i < chain.size(); ++i) {
      const auto similar =
          std::ranges::partition(rest, [&](const Rect& box) { return !AreSimilar(box, chain[i]); });
      chain.insert(chain.end(), similar.begin(), similar.end());
      rest.erase(similar.begin(), similar.end());
    }
    const auto mean = [&chain](int Rect::* field) {
      int sum = 0;
      for (const Rect& box : chain) sum += box.*field;
      return Round(static_cast<float>(sum) * (1 / static_cast<float>(chain.size())));
    };
    if (std::ssize(chain) <= min_neighbors) continue;
    groups.emplace_back(
        Rect{mean(&Rect::x), mean(&Rect::y), mean(&Rect::width), mean(&Rect::height)},
        chain.size());
  }
  std::vector<std::pair<Rect, int>> kept;
  for (const auto& group : groups) {
    const auto overshadows = [&group](const auto& other) {
      return &other != &group && IsInside(group.first, other.first) &&
             (other.second > std::max(3, group.second) || group.second < 3);
    };
    if (std::ranges::none_of(groups, overshadows)) kept.push_back(group);
  }
  return kept;
}

}  // namespace ocula::reference
