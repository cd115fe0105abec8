#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/reference/reference.h"

namespace ocula::reference {
namespace {

constexpr double kOutside = std::numeric_limits<double>::infinity();

std::vector<Point> VisitingOrder(Size range) {
  std::vector<Point> steps;
  const int rings = std::min(range.width, range.height);
  for (int r = 1; r <= rings; ++r) {
    for (int x = -r + 1; x <= r; ++x) steps.push_back({x, -r});
    for (int y = -r + 1; y <= r; ++y) steps.push_back({r, y});
    for (int x = r - 1; x >= -r; --x) steps.push_back({x, r});
    for (int y = r - 1; y >= -r; --y) steps.push_back({-r, y});
  }
  for (int r = rings + 1; r <= std::max(range.width, range.height); ++r) {
    for (const int out : {-r, r}) {
      for (int along = -rings; along <= rings; ++along) {
        steps.push_back(range.height > range.width ? Point{along, out} : Point{out, along});
      }
    }
  }
  return steps;
}

struct Answer {
  double x;
  double y;
  double cost;
};

template <typename CostAt>
Answer Search(double start_x, double start_y, const BlockFlowOptions& options,
              const CostAt& cost_at) {
  const double area = options.block.width * options.block.height;
  const double accepted = options.accept_level.value_or(2) * area;
  const double escaped = options.escape_level.value_or(128) * area;
  const Answer start = {start_x, start_y, cost_at(start_x, start_y)};
  if (start.cost <= accepted) return start;
  Answer sum = start;
  int ties = 1;
  for (const Point step : VisitingOrder(options.max_range)) {
    const Answer here = {start.x + step.x, start.y + step.y,
                         cost_at(start.x + step.x, start.y + step.y)};
    if (here.cost < accepted) return here;
    if (here.cost < sum.cost) {
      sum = here;
      ties = 1;
    } else if (here.cost == sum.cost) {
      sum = {sum.x + here.x, sum.y + here.y, sum.cost};
      ++ties;
    }
  }
  return sum.cost > escaped ? start : Answer{sum.x / ties, sum.y / ties, sum.cost};
}

}  // namespace

BlockVectors BlockMatching(const Tensor& first, const Tensor& second,
                           const std::optional<Tensor>& initial_flow,
                           const BlockFlowOptions& options) {
  const std::vector<int> a = first.ToVector<int>();
  const std::vector<int> b = second.ToVector<int>();
  const auto width = static_cast<int>(first.spec().columns());
  const auto height = static_cast<int>(first.spec().rows());
  const Size block = options.block;
  const std::vector<double> starts =
      initial_flow ? initial_flow->ToVector<double>() : std::vector<double>(2 * a.size());
  BlockVectors result;
  for (int top = 0; top + block.height <= height; top += options.shift.height) {
    for (int left = 0; left + block.width <= width; left += options.shift.width) {
      const auto cost_at = [&](double dx, double dy) {
        if (left + dx < 0 || left + dx + block.width > width || top + dy < 0 ||
            top + dy + block.height > height)
          return kOutside;
        const auto offset = static_cast<int>(dy * width + dx);
        int cost = 0;
        for (int y = top; y < top + block.height; ++y) {
          for (int x = left; x < left + block.width; ++x)
            cost += std::abs(a[y * width + x] - b[y * width + x + offset]);
        }
        return 1.0 * cost;
      };
      const size_t index = result.flow.size();
      const Answer answer = Search(std::nearbyint(starts[index]), std::nearbyint(starts[index + 1]),
                                   options, cost_at);
      result.flow.insert(result.flow.end(), {answer.x, answer.y});
      result.costs.push_back(std::min<double>(answer.cost, std::numeric_limits<int32_t>::max()));
    }
  }
  return result;
}

}  // namespace ocula::reference
