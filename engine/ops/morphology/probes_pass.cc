// The passes for GPUs whose targets have an interior and a frame, as kernels/morphology/tiles.cl
// describes. Each level takes one launch.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/tiles.h"

namespace ocula::engine::morphology {
namespace {

// At 4K, a launch of uint8 takes about as long as eight probes.
constexpr StepCosts kCosts = {.step = 8, .radix = 8};

// A probe costs ten times as much in the frame as in the interior. Once the probes of the image,
// times the frame's thickness, pass this, it pays to copy the image with its border first.
constexpr int kMostFrameProbes = 1000;

// Puts a step before the others that copies the image with its border, if that pays.
void PadFirstIfWorthwhile(Steps& steps) {
  int64_t image_probes = 0;
  for (const ProbeStep& step : steps.list) {
    image_probes += std::ssize(step.probes);
    if (!step.collects) break;
  }
  const Size extra = {steps.bounds.width - 1, steps.bounds.height - 1};
  if (image_probes > 2 && image_probes * (extra.width + extra.height) > kMostFrameProbes)
    steps.list.insert(steps.list.begin(), {.probes = {{0, 0}}, .extra = extra});
}

struct PlacedStep {
  // Of its part, if it reads the image and not a level.
  std::optional<Rect> bounds;
  bool starts_launch = false;
  bool collects = false;
  Size extra;
  Address probes;
  int probe_count = 0;
  Rect footprint;  // The bounds of the probes, in elements.
};

PlacedStep Place(PlanBuilder& plan, const ProbeStep& step, std::optional<Rect> bounds,
                 bool starts_launch, int channels) {
  std::vector<Probe> probes;
  probes.reserve(step.probes.size() + 1);
  for (const Point probe : step.probes) probes.push_back({probe.x * channels, probe.y});
  if (probes.size() % 2 == 1) probes.push_back(probes.back());
  const auto [left, right] = std::ranges::minmax(probes, {}, &Probe::x);
  const auto [top, bottom] = std::ranges::minmax(probes, {}, &Probe::y);
  const int count = Narrow(std::ssize(probes));
  return {bounds,
          starts_launch,
          step.collects,
          step.extra,
          plan.Constant(std::move(probes)),
          count,
          {left.x, top.y, right.x - left.x + 1, bottom.y - top.y + 1}};
}

// It is a whole number of blocks wide, so that blocks and frame never store into the same word.
Interior FindInterior(const MorphologySource& source, const MorphologyTarget& target,
                      const Rect& footprint, int block_width) {
  const Point first = {source.left + footprint.x, source.top + footprint.y};
  const int left = Narrow(RoundUp(std::max(-first.x, 0), block_width));
  const int top = std::max(-first.y, 0);
  const int right = std::min(source.width - first.x - footprint.width + 1, target.width);
  const int bottom = std::min(source.height - first.y - footprint.height + 1, target.height);
  const int width = (right - left) / block_width * block_width;
  return width > 0 && bottom > top ? Interior{left, top, width, bottom - top} : Interior{};
}

void AddTask(PlanBuilder& plan, MorphologyTilesTask task, const Tiles& tiles, int64_t block_rows) {
  const int64_t width = task.interior.width;
  const int64_t height = task.interior.height;
  const int64_t frame = int64_t{task.target.width} * task.target.height - width * height;
  task.frame_groups = Narrow(DivideUp(frame, tiles.group_size));
  const int64_t all_stacks = DivideUp(width, tiles.block_width()) *
                             DivideUp(height, tiles.group_size / tiles.stacks * block_rows);
  plan.AddWork(2.0 * task.probe_count * task.target.width * task.target.height);
  plan.AddTask(task, task.frame_groups + DivideUp(all_stacks, tiles.stacks));
}

class ProbesPass {
 public:
  ProbesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
             const Outside& outside)
      : plan_(plan),
        tiles_(plan.device(), image.type),
        border_(outside.border),
        border_value_(PlaceBorderValue(plan, image.type, outside.value)) {
    for (Steps& part : SplitIntoSteps(runs, kCosts)) {
      PadFirstIfWorthwhile(part);
      std::optional<Rect> bounds = part.bounds;
      // The steps that read one level share a launch.
      bool starts_launch = true;
      for (const ProbeStep& step : part.list) {
        steps_.push_back(Place(plan, step, bounds, starts_launch, Narrow(image.channels())));
        starts_launch = !step.collects;
        if (!step.collects) bounds.reset();
      }
    }
  }

  DeviceTensor operator()(const ImageView& image, const PassOutput& output) const {
    const PassOutput keys_only = {.extreme = output.extreme, .store = kStoreKeys};
    DeviceTensor level;
    DeviceTensor result;
    for (const PlacedStep& step : steps_) {
      if (step.starts_launch) {
        plan_.StartLaunch(
            tiles_.Kernel(step.bounds ? "morphology_image_tiles" : "morphology_level_tiles"));
      }
      const PassOutput& stored = &step == &steps_.back() ? output : keys_only;
      const DeviceTensor target =
          plan_.NewTensor(Resized(image.spec, output.window.width + step.extra.width,
                                  output.window.height + step.extra.height));
      MorphologyTilesTask task{.at = {.target = target.address,
                                      .other = stored.other.address,
                                      .partial = step.collects ? result.address : Address(),
                                      .border_value = border_value_,
                                      .probes = step.probes},
                               .target = DescribeTarget(target, stored),
                               .probe_count = step.probe_count};
      if (!step.bounds) {
        task.at.source = level.address;
        task.source.pitch = level.pitch();
        task.interior = {0, 0, task.target.width, task.target.height};
      } else {
        task.at.source = image.address;
        task.source = DescribeSource(image, output.window, *step.bounds, border_);
        task.interior =
            FindInterior(task.source, task.target, step.footprint, tiles_.block_width());
      }
      AddTask(plan_, task, tiles_, tiles_.rows);
      (step.collects ? result : level) = target;
    }
    return result;
  }

 private:
  PlanBuilder& plan_;
  Tiles tiles_;
  Border border_;
  Address border_value_;
  std::vector<PlacedStep> steps_;
};

}  // namespace

Pass MakeProbesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                    const Outside& outside) {
  return ProbesPass(plan, image, runs, outside);
}

Pass MakeSmallPass(PlanBuilder& plan, const TensorSpec& image, const Rect& bounds, bool is_round,
                   const Outside& outside) {
  const Tiles tiles(plan.device(), image.type);
  const Address border_value = PlaceBorderValue(plan, image.type, outside.value);
  const Rect footprint = {0, 0, Narrow((bounds.width - 1) * image.channels() + 1), bounds.height};
  return [=, &plan](const ImageView& source, const PassOutput& output) {
    DeviceTensor result =
        plan.NewTensor(Resized(source.spec, output.window.width, output.window.height));
    MorphologyTilesTask task{
        .at = {.source = source.address,
               .target = result.address,
               .other = output.other.address,
               .border_value = border_value},
        .source = DescribeSource(source, output.window, bounds, outside.border),
        .target = DescribeTarget(result, output)};
    task.interior = FindInterior(task.source, task.target, footprint, tiles.block_width());
    plan.StartLaunch(tiles.SmallKernel(bounds.width, is_round));
    AddTask(plan, task, tiles, tiles.small_rows);
    return result;
  };
}

}  // namespace ocula::engine::morphology
