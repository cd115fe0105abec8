#include "engine/ops/block/block_matching.h"
#include "engine/ops/known_images.h"
#include "engine/ops/planners.h"

namespace ocula::engine::block {
namespace {

using known::Grid;
using known::Image;
using known::kHeight;
using known::kWidth;

// A texture that never repeats within the search, moved by (3, 2).
KnownAnswer BlockFlowCheck() {
  const auto frame = [](int shift_x, int shift_y) {
    return Image<uint8_t>(kWidth, kHeight, [=](int x, int y) {
      const int mixed = (x - shift_x + 7) * 31 + (y - shift_y + 7) * 59;
      return mixed * mixed % 251;
    });
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    return results[0].ToVector<int>() == Grid<int>(2 * 9, 2, [](int element, int /*y*/) {
             return element % 2 == 0 ? 3 * 32 : 2 * 32;
           });
  };
  return {"block matching",
          BlockFlowPlanner(frame(0, 0), frame(3, 2), {}, {.max_range = {3, 3}},
                           {.layout = FlowGrid{4}, .vector_type = ElementType::kInt16}),
          is_right,
          {"block", "flow"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {BlockFlowCheck()}; }

}  // namespace ocula::engine::block
