// A pass for GPUs by an element of moderate size: one launch of kernels/morphology/runs_tiles.cl.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/tiles.h"

namespace ocula::engine::morphology {
namespace {

// Widening a tile and its surroundings costs as much as this many probes.
constexpr int kLevelCost = 5;

struct Levels {
  std::vector<MorphologyLevel> list;
  std::vector<Probe> probes;
};

Levels LevelsOf(const std::vector<ElementRun>& runs, const Rect& bounds, int channels) {
  Levels levels;
  int span = 1;
  for (const ProbeStep& step : RunSteps(runs, bounds, kLevelCost)) {
    if (!step.collects) {
      const int wider = bounds.width - step.extra.width;
      while (span < wider) levels.list.push_back({span = std::min(4 * span, wider), 0});
      continue;
    }
    if (span == 1) levels.list.push_back({span, 0});
    for (const Point probe : step.probes) levels.probes.push_back({probe.x * channels, probe.y});
    if (step.probes.size() % 2 == 1) levels.probes.push_back(levels.probes.back());
    levels.list.back().probe_count = Narrow(RoundUp(std::ssize(step.probes), 2));
  }
  return levels;
}

// Of the tiles that have a line for each work-item and that fit, the one that loads the least.
std::optional<MorphologyLocalTask> ChooseTile(const Tiles& tiles, Size target, Size extra) {
  std::optional<MorphologyLocalTask> best;
  int64_t least = INT64_MAX;
  for (int rows = tiles.batch; rows <= tiles.group_size; rows *= 2) {
    const int words = tiles.group_size / rows * tiles.line, width = words * tiles.per_word;
    const int64_t pitch = (words + DivideUp(extra.width, tiles.per_word)) | 1;
    const int64_t size = (pitch + 1) * (rows + extra.height);
    const int64_t loaded = size * DivideUp(target.width, width) * DivideUp(target.height, rows);
    if (size > tiles.room() || loaded >= least) continue;
    least = loaded;
    best = {.tile_width = width,
            .tile_height = rows,
            .tile_pitch = Narrow(pitch),
            .tile_rows = rows + extra.height,
            .window = 1};
  }
  return best;
}

}  // namespace

std::optional<Pass> MakeRunsPass(PlanBuilder& plan, const TensorSpec& image,
                                 const std::vector<ElementRun>& runs, const Outside& outside) {
  const Tiles tiles(plan.device(), image.type);
  const Rect bounds = BoundsOf(runs);
  const int channels = Narrow(image.channels());
  const Size extra = {(bounds.width - 1) * channels, bounds.height - 1};
  if (!ChooseTile(tiles, {1, 1}, extra)) return std::nullopt;
  Levels levels = LevelsOf(runs, bounds, channels);
  const int widest = levels.list.back().span;
  const double work =
      2.0 * Narrow(std::ssize(levels.probes) + kLevelCost * std::ssize(levels.list));
  const Address border_value = PlaceBorderValue(plan, image.type, outside.value),
                list = plan.Constant(std::move(levels.list)),
                probes = plan.Constant(std::move(levels.probes));

  return [=, &plan](const ImageView& source, const PassOutput& output) {
    DeviceTensor result =
        plan.NewTensor(Resized(source.spec, output.window.width, output.window.height));
    const MorphologyTarget target = DescribeTarget(result, output);
    MorphologyLocalTask task = *ChooseTile(tiles, {target.width, target.height}, extra);
    task.at = {source.address, result.address, output.other.address, border_value, list, probes};
    task.source = DescribeSource(source, output.window, bounds, outside.border);
    task.target = target;
    task.length = widest;
    task.stride = channels;
    plan.AddWork(work * target.width * target.height);
    plan.AddLaunch(
        tiles.Kernel("morphology_runs_tiles"), task,
        DivideUp(target.width, task.tile_width) * DivideUp(target.height, task.tile_height));
    return result;
  };
}

}  // namespace ocula::engine::morphology
