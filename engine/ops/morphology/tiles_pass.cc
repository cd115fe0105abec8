// A pass for GPUs: one launch of kernels/morphology/steps_tiles.cl for each level.
#include <algorithm>
#include <map>

#include "engine/core/arithmetic.h"
#include "engine/ops/morphology/pass.h"

namespace ocula::engine {
namespace {

int Env(const char* n, int d) { const char* v = getenv(n); return v ? atoi(v) : d; }  // TUNE

// The tunables of the kernels.
struct Tiles {
  int per_word;  // Elements.
  int words = Env("T_WORDS", 32);
  int rows = Env("T_ROWS", 8);
  int stack_height = Env("T_STACK", 5);
  int group_size = Env("T_GROUP", 128);

  explicit Tiles(ElementType type) : per_word(std::max(4 / SizeOf(type), 1)) {}

  int64_t GroupsFor(const TensorSpec& target) const {
    return DivideUp(target.row_elements(), int64_t{words} * per_word) *
           DivideUp(target.rows(), int64_t{group_size / words} * rows);
  }
};

// Both kernels are in one program, so the first element of a type compiles all there is.
ProgramSpec ProgramFor(const DeviceTraits& device, ElementType type, const Tiles& tiles) {
  ProgramSpec program = MorphologyProgram(type, tiles.per_word, tiles.group_size);
  program.files.emplace_back(device.has_ptx && tiles.per_word > 1 && Env("T_PTX", 1)
                                 ? "morphology/minima_ptx.cl"
                                 : "morphology/minima_portable.cl");
  program.files.emplace_back("morphology/steps_tiles.cl");
  program.defines.insert(program.defines.end(),
                         {Define("KEY", UnsignedTypeName(SizeOf(type))),
                          Define("KEYS", UnsignedTypeName(SizeOf(type), tiles.per_word)),
                          Define("TILE_WORDS", tiles.words), Define("ROWS", tiles.rows),
                          Define("STACK_HEIGHT", tiles.stack_height)});
  return program;
}

struct PlacedStep {
  bool collects = false;
  Size extra;
  Address probes;
  Address stacks;
  int count = 0;
};

PlacedStep PlaceLevelStep(PlanBuilder& plan, const Step& step, int channels) {
  std::vector<Probe> probes;
  for (const Point probe : step.probes) probes.push_back({probe.x * channels, probe.y});
  return {step.collects, step.extra, plan.Constant(std::move(probes)), {}, Narrow(std::ssize(step.probes))};
}

// Joins probes that stand on top of each other into columns, and columns on the same rows into
// stacks.
PlacedStep PlaceImageStep(PlanBuilder& plan, const Step& step, int channels, int stack_height) {
  std::vector<Point> points = step.probes;
  std::ranges::sort(points, {}, [](Point point) { return std::pair(point.x, point.y); });
  std::map<std::pair<int, int>, std::vector<Probe>> by_top_and_height;
  for (auto next = points.begin(); next != points.end();) {
    const Point top = *next;
    int height = 0;
    for (; next != points.end() && height < stack_height && *next == Point{top.x, top.y + height}; ++next)
      ++height;
    by_top_and_height[{top.y, height}].push_back({top.x * channels, top.y});
  }
  std::vector<Probe> probes;
  std::vector<ProbeStack> stacks;
  for (const auto& [rows, columns] : by_top_and_height) {
    const int first = Narrow(std::ssize(probes));
    probes.insert(probes.end(), columns.begin(), columns.end());
    stacks.push_back({first, Narrow(std::ssize(probes)), rows.second});
  }
  return {step.collects, step.extra, plan.Constant(std::move(probes)),
          plan.Constant(std::move(stacks)), Narrow(std::ssize(by_top_and_height))};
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
    const Steps steps =
        SplitIntoSteps(runs, {.step = Env("T_STEP", 6), .radix = Env("T_RADIX", 8), .stack_height = tiles_.stack_height});
    bounds_ = steps.bounds;
    const int channels = Narrow(image.channels());
    bool reads_image = true;
    for (const Step& step : steps.list) {
      steps_.push_back(reads_image ? PlaceImageStep(plan, step, channels, tiles_.stack_height)
                                   : PlaceLevelStep(plan, step, channels));
      reads_image &= step.collects;
    }
  }

  DeviceTensor operator()(const ImageView& source, const PassOutput& output) const {
    const PassOutput keys_only = {.extreme = output.extreme, .store = kStoreKeys};
    ImageView level = source;
    DeviceTensor result;
    plan_.StartLaunch({program_, "morphology_image_tiles"});
    for (const PlacedStep& step : steps_) {
      const PassOutput& stored = &step == &steps_.back() ? output : keys_only;
      const DeviceTensor target =
          plan_.NewTensor(Resized(source.spec, output.window.width + step.extra.width,
                                  output.window.height + step.extra.height));
      plan_.AddTask(
          MorphologyTilesTask{.at = {.source = level.address,
                                     .target = target.address,
                                     .other = stored.other.address,
                                     .partial = step.collects ? result.address : Address(),
                                     .border_value = border_value_,
                                     .probes = step.probes,
                                     .stacks = step.stacks},
                              .source = DescribeSource(level, output.window, bounds_, border_),
                              .target = DescribeTarget(target, stored),
                              .count = step.count},
          tiles_.GroupsFor(target.spec));
      if (step.collects) {
        result = target;
      } else {
        level = ImageView(target);
        plan_.StartLaunch({program_, "morphology_level_tiles"});
      }
    }
    return result;
  }

 private:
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
