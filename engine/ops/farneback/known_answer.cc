#include <cmath>

#include "engine/ops/farneback/farneback.h"
#include "engine/ops/known_images.h"
#include "engine/ops/planners.h"

namespace ocula::engine::farneback {
namespace {

using known::Image;

// Waves that move by (2, 1), in frames large enough for the kernels of large layers.
KnownAnswer FlowCheck() {
  static constexpr Size kSize = {801, 600};
  const auto frame = [](int shift_x, int shift_y) {
    return Image<uint8_t>(kSize.width, kSize.height, [=](int x, int y) {
      return 128 + 60 * std::sin((x - shift_x) / 5.0) + 60 * std::cos((y - shift_y) / 4.0);
    });
  };
  const auto is_right = [](const std::vector<Tensor>& results) {
    constexpr int kMargin = 40;
    const std::vector<float> flow = results[0].ToVector<float>();
    for (int y = kMargin; y < kSize.height - kMargin; ++y) {
      for (int x = kMargin; x < kSize.width - kMargin; ++x) {
        const size_t at = 2 * static_cast<size_t>(y * kSize.width + x);
        if (const bool near = std::hypot(flow[at] - 2, flow[at + 1] - 1) < 0.1; !near) return false;
      }
    }
    return true;
  };
  return {"flow",
          FlowPlanner(frame(0, 0), frame(2, 1), {}, {.levels = 3, .iterations = 3}),
          is_right,
          {"farneback"}};
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {FlowCheck()}; }

}  // namespace ocula::engine::farneback
