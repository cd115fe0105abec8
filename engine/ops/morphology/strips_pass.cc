// A pass for CPUs: one launch of kernels/morphology/strips.cl.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/pass.h"

namespace ocula::engine {
namespace {

// What a vectorised loop takes at once.
constexpr int kBlockBytes = 128;
// Three planes of this size stay in a core's own cache.
constexpr int kPlaneBytes = 128 << 10;
// Narrower or lower tiles spend their time starting loops.
constexpr int kLeastTileBytes = 512;
constexpr int kLeastTileRows = 16;
// A tile is this many times as large as its surroundings, on each axis, unless cores would idle.
constexpr int kTilePerExtra = 3;
constexpr int kWorkersPerCore = 2;
// A loop takes four probes at once.
constexpr StepCosts kCosts = {.step = 2, .radix = 4};

// In elements. `extra` is how much more of the source a tile needs.
Size ChooseTile(Size whole, Size extra, int element_bytes, int workers) {
  const Size least = {std::max(kLeastTileBytes / element_bytes, extra.width),
                      std::max(kLeastTileRows, extra.height)};
  const int height = std::min(std::max(least.height, kTilePerExtra * extra.height), whole.height);
  const int cached_width = kPlaneBytes / element_bytes / (height + extra.height) - extra.width;
  const int width = std::max({least.width, kTilePerExtra * extra.width, cached_width});
  int64_t across = DivideUp(whole.width, width);
  int64_t down = DivideUp(whole.height, height);
  down = std::max(down, std::min<int64_t>(DivideUp(workers, across), whole.height / least.height));
  across = std::max(across, std::min<int64_t>(DivideUp(workers, down), whole.width / least.width));
  return {Narrow(RoundUp(DivideUp(whole.width, across), kBlockBytes / element_bytes)),
          Narrow(DivideUp(whole.height, down))};
}

class StripsPass {
 public:
  StripsPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
             const Outside& outside)
      : plan_(plan),
        kernel_{MorphologyProgram(image.type, 1, 1), "morphology_strips"},
        border_(outside.border),
        border_value_(PlaceBorderValue(plan, image.type, outside.value)) {
    kernel_.program.files.emplace_back("morphology/strips.cl");
    kernel_.program.defines.push_back(Define("BLOCK", kBlockBytes / SizeOf(image.type)));

    const Steps steps = SplitIntoSteps(runs, kCosts);
    bounds_ = steps.bounds;
    step_count_ = Narrow(std::ssize(steps.list));
    const int channels = Narrow(image.channels());
    std::vector<Probe> probes;
    std::vector<MorphologyStep> placed;
    for (const Step& step : steps.list) {
      const int first = Narrow(std::ssize(probes));
      for (const Point probe : step.probes) probes.push_back({probe.x * channels, probe.y});
      placed.push_back({first, Narrow(std::ssize(probes)), step.collects ? 1 : 0,
                        step.extra.width * channels, step.extra.height});
    }
    probe_count_ = Narrow(std::ssize(probes));
    probes_ = plan.Constant(std::move(probes));
    steps_ = plan.Constant(std::move(placed));
  }

  DeviceTensor operator()(const ImageView& source, const PassOutput& output) const {
    DeviceTensor result =
        plan_.NewTensor(Resized(source.spec, output.window.width, output.window.height));
    const MorphologyTarget target = DescribeTarget(result, output);
    const int bytes = SizeOf(source.spec.type);
    const Size extra = {Narrow((bounds_.width - 1) * source.spec.channels()), bounds_.height - 1};
    const int wanted_workers = kWorkersPerCore * plan_.device().compute_units;
    const Size tile = ChooseTile({target.width, target.height}, extra, bytes, wanted_workers);
    // A step makes whole blocks, so it reads up to a block more than it needs.
    const int64_t pitch =
        RoundUp(tile.width + extra.width + kBlockBytes / bytes, kBlockBytes / bytes / 2);
    const int64_t worker_bytes = 3 * pitch * (tile.height + extra.height) * bytes;
    const int64_t tiles = DivideUp(target.width, tile.width) * DivideUp(target.height, tile.height);
    // A huge element makes for huge planes, and then for fewer workers instead of a refusal.
    const int64_t affordable = plan_.device().max_workspace_bytes / 4 / worker_bytes;
    const int64_t workers = std::clamp<int64_t>(std::min(tiles, affordable), 1, wanted_workers);
    plan_.AddWork(static_cast<double>(result.spec.bytes()) * (probe_count_ + 8));
    plan_.AddLaunch(
        kernel_,
        MorphologyStripsTask{
            .at = {.source = source.address,
                   .target = result.address,
                   .other = output.other.address,
                   .border_value = border_value_,
                   .probes = probes_,
                   .steps = steps_,
                   .planes = plan_.NewBuffer(workers * worker_bytes),
                   .columns = plan_.NewBuffer(workers * pitch * SizeOf(ElementType::kInt32))},
            .source = DescribeSource(source, output.window, bounds_, border_),
            .target = target,
            .step_count = step_count_,
            .workers = Narrow(workers),
            .tile_width = tile.width,
            .tile_height = tile.height,
            .extra_width = extra.width,
            .extra_height = extra.height,
            .plane_pitch = Narrow(pitch)},
        workers);
    return result;
  }

 private:
  PlanBuilder& plan_;
  KernelSpec kernel_;
  Border border_;
  Address border_value_;
  Rect bounds_;
  Address probes_;
  Address steps_;
  int step_count_ = 0;
  int probe_count_ = 0;
};

}  // namespace

Pass MakeStripsPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
                    const Outside& outside) {
  return StripsPass(plan, image, runs, outside);
}

}  // namespace ocula::engine
