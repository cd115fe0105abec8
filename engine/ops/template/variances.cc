#include "engine/ops/template/variances.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine::templates {
namespace {

// A long window leaves few work-items, which small groups take to more of a GPU.
constexpr int kGroupSize = 32;
constexpr int kBunch = 16;
// Four doubles.
constexpr int64_t kEntryBytes = 32;

// Completes a pass along that many lines, and launches it.
WindowVariances PlanPass(PlanBuilder& plan, VariancesTask task, int lines, bool centres) {
  const DeviceTraits& device = plan.device();
  const ProgramSpec program =
      ProgramOf(device, {LanesFile(device), "template/variance_planes.cl", "template/variances.cl"},
                kGroupSize, {Define("BUNCH", UsesStrips(device) ? 1 : kBunch)});
  task.target = {Narrow(DivideUp(lines, 4)), Narrow(RoundUp(task.positions, 4))};
  const int64_t runs = int64_t{task.target.quads} * task.channels;
  const int64_t plane_bytes = runs * task.target.run_pitch * kEntryBytes;
  task.at.means = centres ? plan.NewBuffer(plane_bytes) : Address();
  task.at.squares = plan.NewBuffer(plane_bytes);
  const int least_positions = UsesStrips(device) ? 2048 : 8;
  task.blocks_per_item = Narrow(DivideUp(least_positions, task.window));
  const int64_t items = runs * 4 / LanesOf(device) *
                        DivideUp(task.positions, int64_t{task.blocks_per_item} * task.window);
  plan.AddLaunch({program, "template_variances"}, task, DivideUp(items, program.group_size));
  return {task.at.means, task.at.squares, task.target};
}

}  // namespace

WindowVariances PlanVariances(PlanBuilder& plan, const Inputs& band, bool centres) {
  const int channels = centres ? band.channels() : 1;
  const WindowVariances down = PlanPass(plan,
                                        {.at = {.image = band.image.address},
                                         .image = PixelsOf(band.image),
                                         .channels = channels,
                                         .positions = band.positions().height,
                                         .window = band.pattern.height()},
                                        band.image.width(), centres);
  return PlanPass(plan,
                  {.at = {.source_means = down.means, .source_squares = down.squares},
                   .source = down.layout,
                   .channels = channels,
                   .positions = band.positions().width,
                   .window = band.pattern.width(),
                   .entry_pixels = band.pattern.height()},
                  band.positions().height, centres);
}

}  // namespace ocula::engine::templates
