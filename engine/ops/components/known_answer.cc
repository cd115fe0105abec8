#include "engine/ops/components/steps.h"
#include "engine/ops/known_images.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::components {

// A comb whose teeth join only in its last row, beside a line of one column.
std::vector<KnownAnswer> KnownAnswers() {
  const Tensor mask = known::Image<uint8_t>(
      201, 69, [](int x, int y) { return x % 2 == 0 || (y == 68 && x < 198); });
  const auto is_right = [](const std::vector<Tensor>& results) {
    const std::vector<double> comb = {1,  0,    0,  199,
                                      69, 6999, 99, (100 * 69 * 34 + 99 * 68) / 6999.0};
    const std::vector<double> line = {2, 200, 0, 1, 69, 69, 200, 34};
    return results[0].spec().rows() == 2 && results[0].Slice(0, 1).ToVector<double>() == comb &&
           results[0].Slice(1, 1).ToVector<double>() == line;
  };
  return {{"components",
           PlannerOf(ComponentsStep({"mask", mask}, {}, {.filtered = true})),
           is_right,
           {"components"}}};
}

}  // namespace ocula::engine::components
