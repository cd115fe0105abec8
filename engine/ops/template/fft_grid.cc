#include "engine/ops/template/fft_grid.h"

#include <algorithm>
#include <limits>

#include "engine/core/arithmetic.h"

namespace ocula::engine::templates {
namespace {

constexpr int kMaxLength = kMaxPatternSide * 3 / 2;

// One way to cover an axis.
struct Cut {
  int length = 0;
  int step = 0;
  int64_t tiles = 0;
};

// Tiles come `together` at a time, and start at multiples of `alignment`.
std::vector<Cut> CutsOf(int positions, int side, int together, int alignment) {
  const int longest = std::clamp(4 * side, 1024, kMaxLength);
  std::vector<Cut> cuts;
  for (int threes = 4; threes <= longest; threes *= 3) {
    for (int length = threes; length <= longest; length *= 2) {
      const int step = (length - side + 1) / alignment * alignment;
      if (step <= 0) continue;
      const int64_t tiles = DivideUp(positions, int64_t{step} * together);
      const int even_step = Narrow(RoundUp(DivideUp(positions, tiles * together), alignment));
      cuts.push_back({length, even_step, tiles});
    }
  }
  return cuts;
}

}  // namespace

bool IsHeld(const DeviceTraits& device, int length) {
  return !UsesStrips(device) && length <= kHeldLength;
}

double PointCost(const DeviceTraits& device, int length) {
  // A GPU's group is partly idle on a short line, and waits longer for one that is not held.
  double slowness = UsesStrips(device) ? 1 : 1.5;
  if (IsHeld(device, length)) slowness = std::max(1.0 * kLineGroupSize / length, 1.0);
  double stages = 2;
  for (; length % 3 == 0; length /= 3) stages += 1.25;
  for (; length > 1; length /= 4) stages += 1;
  return stages * slowness;
}

FftGrid CheapestGrid(const DeviceTraits& device, const Inputs& inputs) {
  const std::vector<Cut> downs = CutsOf(inputs.positions().height, inputs.pattern.height(), 1, 1);
  FftGrid best{};
  double least = std::numeric_limits<double>::infinity();
  for (const Cut& across : CutsOf(inputs.positions().width, inputs.pattern.width(), 2, 4)) {
    const double row_cost = across.length * PointCost(device, across.length);
    for (const Cut& down : downs) {
      const auto pairs = static_cast<double>(across.tiles * down.tiles);
      const double columns = pairs * (across.length + across.step) + inputs.pattern.width();
      const double cost =
          down.length * (columns * PointCost(device, down.length) + (2 * pairs + 1) * row_cost);
      if (cost >= least) continue;
      least = cost;
      best = {.width = across.length,
              .height = down.length,
              .step_x = across.step,
              .step_y = down.step,
              .pairs_across = Narrow(across.tiles),
              .pairs = Narrow(across.tiles)};
    }
  }
  return best;
}

}  // namespace ocula::engine::templates
