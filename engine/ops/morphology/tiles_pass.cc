// A pass for GPUs: one launch for each level, as kernels/morphology/tiles.cl describes.
#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/pass.h"

namespace ocula::engine {
namespace {

int Env(const char* n, int d) { const char* v = getenv(n); return v ? atoi(v) : d; }  // TUNE

// A probe costs ten times as much in the frame as in the interior. Once the probes of the image,
// times the frame's thickness, pass this, it pays to copy the image with its border first.
constexpr int kMostFrameProbes = 1000;

// The tunables of the kernels.
struct Tiles {
  explicit Tiles(ElementType type) : per_word(std::max(4 / SizeOf(type), 1)) {}

  int block_width() const { return words * per_word; }

  int per_word;  // Elements.
  int words = Env("T_WORDS", 2);
  int rows = Env("T_ROWS", 4);
  int square_rows = Env("T_BOX", 8);
  int items_across = Env("T_ITEMS", 32);
  int group_size = Env("T_GROUP", 128);
};

// All the kernels are in one program, so the first element for a type compiles all there is.
ProgramSpec ProgramFor(const DeviceTraits& device, ElementType type, const Tiles& tiles) {
  ProgramSpec program = MorphologyProgram(type, tiles.per_word, tiles.group_size);
  program.files.emplace_back(device.has_ptx && tiles.per_word > 1 && Env("T_PTX", 0)
                                 ? "morphology/minima_ptx.cl"
                                 : "morphology/minima_portable.cl");
  program.files.insert(program.files.end(), {"morphology/tiles.cl", "morphology/probe_tiles.cl", "morphology/square_tiles.cl"});
  program.defines.insert(program.defines.end(),
                         {Define("KEY", UnsignedTypeName(SizeOf(type))),
                          Define("CHUNK", UnsignedTypeName(SizeOf(type) * tiles.per_word, tiles.words)),
                          Define("WORDS", tiles.words), Define("TILE_ITEMS", tiles.items_across),
                          Define("ROWS", tiles.rows), Define("BOX_ROWS", tiles.square_rows)});
  return program;
}

// Puts a step before the others that copies the image with its border, if that pays.
void PadFirstIfWorthwhile(Steps& steps) {
  int64_t image_probes = 0;
  for (const Step& step : steps.list) {
    if (step.square == 0) image_probes += std::ssize(step.probes);
    if (!step.collects) break;
  }
  const Size extra = {steps.bounds.width - 1, steps.bounds.height - 1};
  if (image_probes > 2 && image_probes * (extra.width + extra.height) > Env("T_PAD", kMostFrameProbes))
    steps.list.insert(steps.list.begin(), {.probes = {{0, 0}}, .extra = extra});
}

struct PlacedStep {
  bool collects = false;
  Size extra;
  int square = 0;
  Address probes;
  int probe_count = 0;
  Rect reach;  // The bounds of the probes, in elements.
};

PlacedStep Place(PlanBuilder& plan, const Step& step, int channels) {
  std::vector<Probe> probes;
  for (const Point probe : step.probes) probes.push_back({probe.x * channels, probe.y});
  if (probes.size() % 2 == 1) probes.push_back(probes.back());
  const auto [left, right] = std::ranges::minmax(probes, {}, &Probe::x);
  const auto [top, bottom] = std::ranges::minmax(probes, {}, &Probe::y);
  const int count = Narrow(std::ssize(probes));
  return {step.collects, step.extra, step.square, plan.Constant(std::move(probes)), count,
          {left.x, top.y, right.x - left.x + 1, bottom.y - top.y + 1}};
}

// In whole blocks across.
Interior FindInterior(const MorphologySource& source, const MorphologyTarget& target,
                      const Rect& reach, int block_width) {
  const Point first = {source.left + reach.x, source.top + reach.y};
  const int left = Narrow(RoundUp(std::max(-first.x, 0), block_width));
  const int top = std::max(-first.y, 0);
  const int right = std::min(source.width - first.x - reach.width + 1, target.width);
  const int bottom = std::min(source.height - first.y - reach.height + 1, target.height);
  const int width = (right - left) / block_width * block_width;
  return width > 0 && bottom > top ? Interior{left, top, width, bottom - top} : Interior{};
}

class TilesPass {
 public:
  TilesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
            const Outside& outside)
      : plan_(plan),
        tiles_(image.type),
        program_(ProgramFor(plan.device(), image.type, tiles_)),
        border_(outside.border),
        border_value_(PlaceBorderValue(plan, image.type, outside.value)) {
    Steps steps = SplitIntoSteps(runs, {.step = Env("T_STEP", 8), .radix = Env("T_RADIX", 8), .squares = {3, 5}});
    PadFirstIfWorthwhile(steps);
    bounds_ = steps.bounds;
    for (const Step& step : steps.list) steps_.push_back(Place(plan, step, Narrow(image.channels())));
  }

  DeviceTensor operator()(const ImageView& image, const PassOutput& output) const {
    const PassOutput keys_only = {.extreme = output.extreme, .store = kStoreKeys};
    const int square = steps_.front().square;
    plan_.StartLaunch({program_, square > 0 ? absl::StrCat("morphology_square", square, "_tiles")
                                            : "morphology_image_tiles"});
    DeviceTensor level;
    DeviceTensor result;
    for (const PlacedStep& step : steps_) {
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
      if (level.address) {
        task.at.source = level.address;
        task.source.pitch = level.pitch();
        task.interior = {0, 0, task.target.width, task.target.height};
      } else {
        task.at.source = image.address;
        task.source = DescribeSource(image, output.window, bounds_, border_);
        task.interior = FindInterior(task.source, task.target, step.reach, tiles_.block_width());
      }
      AddTask(task, step.square > 0 ? tiles_.square_rows : tiles_.rows);
      (step.collects ? result : level) = target;
      if (!step.collects) plan_.StartLaunch({program_, "morphology_level_tiles"});
    }
    return result;
  }

 private:
  void AddTask(MorphologyTilesTask task, int64_t block_rows) const {
    const int64_t width = task.interior.width;
    const int64_t height = task.interior.height;
    const int64_t frame = int64_t{task.target.width} * task.target.height - width * height;
    task.frame_groups = Narrow(DivideUp(frame, tiles_.group_size));
    const int64_t across = DivideUp(DivideUp(width, tiles_.block_width()), tiles_.items_across);
    const int64_t down = DivideUp(height, tiles_.group_size / tiles_.items_across * block_rows);
    plan_.AddTask(task, task.frame_groups + across * down);
  }

  PlanBuilder& plan_;
  Tiles tiles_;
  ProgramSpec program_;
  Border border_;
  Address border_value_;
  Rect bounds_;
  std::vector<PlacedStep> steps_;
};

}  // namespace

Pass MakeTilesPass(PlanBuilder& plan, const TensorSpec& image, const std::vector<Run>& runs,
                   const Outside& outside) {
  return TilesPass(plan, image, runs, outside);
}

}  // namespace ocula::engine
