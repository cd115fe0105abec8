// A pass for CPUs: one launch of kernels/morphology/strips.cl.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/pass.h"

namespace ocula::engine::morphology {
namespace {

// What a vectorised loop takes at once.
constexpr int kBlockBytes = 128;
constexpr int kLineBytes = 64;
// Three planes of this size stay in a core's own cache.
constexpr int kPlaneBytes = 128 << 10;
// Narrower or lower tiles spend their time starting loops.
constexpr int kLeastTileBytes = 512;
constexpr int kLeastTileRows = 16;
constexpr int kLeastPlaneBytes = 16 << 10;
// The rows of an image that is narrower still are taken this much at a time.
constexpr int kJoinedBytes = 4096;
// A tile is this many times as large as its surroundings, on each axis, unless cores would idle.
constexpr int kTilePerExtra = 3;
constexpr int kWorkersPerCore = 2;
// A loop takes four probes at once.
constexpr StepCosts kCosts = {.step = 2, .part = 4, .radix = 4};

// In elements. `extra` is how much more of the source a tile needs.
Size ChooseTile(Size whole, Size extra, int element_bytes, int workers) {
  const Size least = {std::max(kLeastTileBytes / element_bytes, extra.width),
                      std::max(kLeastTileRows, extra.height)};
  // A narrow image leaves room for more rows.
  const int narrow_height = kLeastPlaneBytes / element_bytes / (whole.width + extra.width);
  const int height =
      std::min(std::max({least.height, kTilePerExtra * extra.height, narrow_height}), whole.height);
  const int cached_width = kPlaneBytes / element_bytes / (height + extra.height) - extra.width;
  const int width = std::max({least.width, kTilePerExtra * extra.width, cached_width});
  int64_t across = DivideUp(whole.width, width);
  int64_t down = DivideUp(whole.height, height);
  down = std::max(down, std::min<int64_t>(DivideUp(workers, across), whole.height / least.height));
  across = std::max(across, std::min<int64_t>(DivideUp(workers, down), whole.width / least.width));
  const int64_t even_width = RoundUp(DivideUp(whole.width, across), kBlockBytes / element_bytes);
  return {std::min(Narrow(even_width), whole.width), Narrow(DivideUp(whole.height, down))};
}

class StripsPass {
 public:
  StripsPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
             const Outside& outside)
      : plan_(plan),
        kernel_{MorphologyProgram(image.type, 1, 1), "morphology_strips"},
        bounds_(BoundsOf(runs)),
        border_(outside.border),
        border_value_(PlaceBorderValue(plan, image.type, outside.value)) {
    kernel_.program.files.emplace_back("morphology/strips.cl");
    kernel_.program.defines.push_back(Define("BLOCK", kBlockBytes / SizeOf(image.type)));

    const int channels = Narrow(image.channels());
    std::vector<Probe> probes;
    std::vector<MorphologyStep> placed;
    const auto place = [&](int kind, const std::vector<Point>& points, Size extra) {
      const int first = Narrow(std::ssize(probes));
      for (const Point point : points) probes.push_back({point.x * channels, point.y});
      placed.push_back(
          {kind, first, Narrow(std::ssize(probes)), extra.width * channels, extra.height});
    };
    for (const auto& [part, steps] : SplitIntoSteps(runs, kCosts)) {
      place(kStepLoads, {{part.x - bounds_.x, part.y - bounds_.y}},
            {part.width - 1, part.height - 1});
      for (const ProbeStep& step : steps)
        place(step.collects ? kStepCollects : kStepWidens, step.probes, step.extra);
    }
    step_count_ = Narrow(std::ssize(placed));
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
    const int64_t row_bytes = int64_t{tile.width + extra.width} * bytes;
    const int64_t pitch =
        RoundUp(row_bytes, row_bytes < kLeastTileBytes ? bytes : kLineBytes) / bytes;
    // A step makes whole blocks, so it reads up to a block more than it needs.
    const int64_t plane_bytes =
        RoundUp(pitch * (tile.height + extra.height) * bytes + kBlockBytes, kLineBytes);
    const int64_t worker_bytes = 3 * plane_bytes;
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
            .plane_size = plane_bytes / bytes,
            .source = DescribeSource(source, output.window, bounds_, border_),
            .target = target,
            .step_count = step_count_,
            .workers = Narrow(workers),
            .tile_width = tile.width,
            .tile_height = tile.height,
            .plane_pitch = Narrow(pitch),
            .joined_rows = row_bytes < kLeastTileBytes ? Narrow(kJoinedBytes / row_bytes) : 1},
        workers);
    return result;
  }

 private:
  PlanBuilder& plan_;
  KernelSpec kernel_;
  Rect bounds_;
  Border border_;
  Address border_value_;
  Address probes_;
  Address steps_;
  int step_count_ = 0;
  int probe_count_ = 0;
};

}  // namespace

Pass MakeStripsPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<ElementRun>& runs,
                    const Outside& outside) {
  return StripsPass(plan, image, runs, outside);
}

}  // namespace ocula::engine::morphology
