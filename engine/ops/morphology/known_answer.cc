#include <algorithm>
#include <cmath>

#include "engine/ops/known_images.h"
#include "engine/ops/morphology/morphology.h"
#include "engine/ops/planners.h"

namespace ocula::engine::morphology {
namespace {

using known::Grid;
using known::Image;
using known::kHeight;
using known::kWidth;

// Dilating a point gives the element, which has the offsets that `covers` says.
KnownAnswer MorphologyCheck(StructuringElement element,
                            const std::function<bool(int, int)>& covers) {
  const auto around_point = [](const auto& is_lit) {
    return [is_lit](int x, int y) { return is_lit(std::abs(x - 64), std::abs(y - 32)) ? 200 : 7; };
  };
  const auto point = around_point([](int x, int y) { return x + y == 0; });
  return {
      "morphology",
      MorphologyPlanner(Image<uint8_t>(kWidth, kHeight, point),
                        {.operation = MorphologyOperation::kDilate, .element = std::move(element)}),
      [expected = around_point(covers)](const std::vector<Tensor>& results) {
        return results[0].ToVector<int>() == Grid<int>(kWidth, kHeight, expected);
      },
      {"morphology"}};
}

}  // namespace

// On a GPU, the smallest squares and disks each have a program.
std::vector<KnownAnswer> KnownAnswers() {
  std::vector<KnownAnswer> checks;
  checks.push_back(MorphologyCheck(Diamond(9, 9), [](int x, int y) { return x + y <= 4; }));
  for (const int radius : {1, 2}) {
    const int side = 2 * radius + 1;
    checks.push_back(MorphologyCheck(Rectangle(side, side),
                                     [radius](int x, int y) { return std::max(x, y) <= radius; }));
    checks.push_back(MorphologyCheck(Ellipse(side, side), [radius](int x, int y) {
      return y < radius ? x <= radius : y == radius && x == 0;
    }));
  }
  return checks;
}

}  // namespace ocula::engine::morphology
