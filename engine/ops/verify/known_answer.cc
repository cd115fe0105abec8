#include <cmath>

#include "engine/ops/known_images.h"
#include "engine/ops/verify/step.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::verify {

// Scattered points are doubled and moved, except that every third goes astray.
std::vector<KnownAnswer> KnownAnswers() {
  constexpr int kCount = 90;
  const auto place = [](int axis, int index) {
    return (index + 1) * (index + 7 + 30 * axis) * (13 + 4 * axis) % 499;
  };
  const auto moved = [place](int axis, int index) {
    return index % 3 == 0 ? place(axis, index + kCount) : 2 * place(axis, index) + 5;
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    const std::vector<double> matrix = results[0].ToVector<double>();
    return std::abs(matrix[0] - 2) < 1e-3 && std::abs(matrix[5] - 5) < 0.1 &&
           results[1].ToVector<int>() ==
               known::Grid<int>(kCount, 1, [](int index, int) { return index % 3 != 0; });
  };
  return {{"verification",
           PlannerOf(VerifyStep({"points", known::Image<float>(2, kCount, place)},
                                {"other_points", known::Image<float>(2, kCount, moved)}, {})),
           is_right,
           {"verify"}}};
}

}  // namespace ocula::engine::verify
