#include "engine/ops/cascade/detect.h"

#include <algorithm>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/cascade/atlas.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/shrink.h"
#include "engine/ops/integral/tables.h"

namespace ocula::engine::cascade {
namespace {

// Their bits take 256 MiB.
constexpr int64_t kMaxWindows = int64_t{1} << 31;

// An atlas and its tables take up to 13 bytes a pixel. This holds all of 1080p's default layers.
constexpr int64_t kMostAtlasPixels = 24 << 20;
constexpr int64_t kWorkspacePerAtlasPixel = 32;

// Faces at 1080p on an H100: 1.00 ms with tiles of 16 rows, 1.03 with 32, and 1.13 with 64.
constexpr int kGroupSize = 256;
constexpr int kTileRows = 16;

constexpr double kWorkPerNode = 40;
// A trained cascade tries about 1% of its nodes on an average window. One that refuses nothing
// tries them all, so it takes at most this many times its estimate.
constexpr double kNodesForOneTried = 64;
// An LBP node reads twice the entries, and more of them are tried.
constexpr double kLbpNodeCost = 4;

absl::Status CheckSides(absl::string_view side, int least, int most) {
  if (most == 0 || most >= least) return absl::OkStatus();
  return Invalid("options.max_size.", side, " is ", most, "; it must be at least options.min_size.",
                 side, ", which is ", least, ", or 0 for no limit");
}

absl::Status CheckOptions(const DetectOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  OCULA_RETURN_IF_ERROR(CheckSides("width", options.min_size.width, options.max_size.width));
  return CheckSides("height", options.min_size.height, options.max_size.height);
}

void WarnOfSizes(PlanBuilder& plan, const CascadeLayers& chosen, Size window) {
  if (chosen.layers.empty()) {
    plan.Warn(absl::StrCat("the image is smaller than the cascade's window, which is ",
                           window.width, "x", window.height, ", so nothing can be found"));
  } else if (chosen.is_outside_limits) {
    const Size box = chosen.layers[0].box;
    plan.Warn(absl::StrCat(
        "no size of box that fits the image is within options.min_size and options.max_size, so ",
        box.width, "x", box.height, " was tried"));
  }
}

ProgramSpec ProgramFor(const DeviceTraits& device, const CheckedCascade& cascade) {
  const char* features = cascade.is_lbp() ? "cascade/lbp.cl" : "cascade/haar.cl";
  if (device.kernels == DeviceKind::kCpu) {
    return {
        {"common/lanes_eight.cl", "cascade/tasks.inc", "cascade/windows_eight.cl",
         "cascade/classifier.cl", features, "cascade/classify.cl", "cascade/classify_strips.cl"},
        1};
  }
  return {{"common/lanes_one.cl", "cascade/tasks.inc", "cascade/windows_one.cl",
           "cascade/classifier.cl", features, "cascade/classify.cl", "cascade/classify_tiles.cl"},
          kGroupSize,
          {Define("TILE_ROWS", kTileRows)}};
}

// Plans the launches of each atlas, which all its layers share.
class AtlasPlanner {
 public:
  AtlasPlanner(PlanBuilder& plan, DeviceTensor grey, const CheckedCascade& cascade,
               const DeviceTensor& hits)
      : plan_(plan),
        program_(ProgramFor(plan.device(), cascade)),
        grey_(std::move(grey)),
        cascade_(cascade),
        hits_(hits.address),
        refusals_(uses_tiles() ? plan.NewTensor(hits.spec).address : hits_) {}

  void Plan(const Atlas& atlas) {
    const integral::SummedImage pixels(Shrink(atlas), {0, 0, atlas.size.width, atlas.size.height});
    const auto table = [&](integral::TableKind kind) {
      return integral::PlanTable(plan_, pixels, kind, ElementType::kInt32);
    };
    const DeviceTensor sums = table(integral::TableKind::kSum);
    const Address squares =
        cascade_.is_lbp() ? sums.address : table(integral::TableKind::kSquaredSum).address;
    const Address tilted = cascade_.has_tilted_features()
                               ? table(integral::TableKind::kTiltedSum).address
                               : sums.address;
    // Every atlas has the same pitch.
    if (!nodes_) {
      nodes_ = plan_.Constant(cascade_.NodesFor(sums.pitch()));
      stages_ = plan_.Constant(cascade_.stages());
    }
    const Tables tables = {sums.address, squares, tilted, sums.pitch()};
    if (uses_tiles()) Classify("cascade_sift_tiles", atlas, tables);
    Classify(uses_tiles() ? "cascade_classify_tiles" : "cascade_classify_strips", atlas, tables);
  }

 private:
  struct Tables {
    Address sums, squares, tilted;
    int pitch = 0;
  };

  bool uses_tiles() const { return plan_.device().kernels == DeviceKind::kGpu; }

  // What lies between the bands is never written, and cancels out of every window's sums.
  DeviceTensor Shrink(const Atlas& atlas) {
    DeviceTensor pixels =
        plan_.NewTensor({ElementType::kUint8, {atlas.size.height, atlas.size.width}});
    std::vector<image::Shrinking> layers;
    layers.reserve(atlas.bands.size());
    for (const auto& [layer, first_row, rows, first_word, place] : atlas.bands)
      layers.push_back({layer->size, first_row * layer->step, place});
    image::PlanShrinking(plan_, grey_, pixels, layers);
    return pixels;
  }

  void Classify(std::string kernel, const Atlas& atlas, const Tables& tables) {
    constexpr int64_t kWordBytes = sizeof(int32_t);
    plan_.StartLaunch({program_, std::move(kernel)});
    for (const auto& [layer, first_row, rows, first_word, place] : atlas.bands) {
      const int64_t corner = (int64_t{place.y} * tables.pitch + place.x) * kWordBytes;
      plan_.AddTask(
          ClassifyTask{
              .at = {tables.sums + corner, tables.squares + corner, tables.tilted + corner, nodes_,
                     stages_, hits_ + first_word * kWordBytes, refusals_ + first_word * kWordBytes},
              .pitch = tables.pitch,
              .window_width = cascade_.window().width,
              .window_height = cascade_.window().height,
              .stages = Narrow(std::ssize(cascade_.stages())),
              .columns = layer->columns,
              .rows = rows,
              .step = layer->step},
          uses_tiles() ? DivideUp(rows, kTileRows) * layer->words_in_row() : rows);
    }
  }

  PlanBuilder& plan_;
  const ProgramSpec program_;
  const DeviceTensor grey_;
  const CheckedCascade& cascade_;
  const Address hits_;
  const Address refusals_;
  Address nodes_;
  Address stages_;
};

}  // namespace

absl::StatusOr<WindowHits> PlanDetect(PlanBuilder& plan, const DeviceTensor& image,
                                      const CheckedCascade& cascade, const DetectOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckVideoFrame(plan, "image", image.spec, {ElementType::kUint8}));
  OCULA_RETURN_IF_ERROR(CheckOptions(options));
  const CascadeLayers chosen =
      ChooseLayers({image.width(), image.height()}, cascade.window(), options);
  WarnOfSizes(plan, chosen, cascade.window());

  int64_t words = 0;
  for (const CascadeLayer& layer : chosen.layers) words += layer.words();
  const int64_t windows = words * kWordBits;
  if (windows > kMaxWindows) {
    return Exhausted("the request would try ", windows, " windows; the limit is ", kMaxWindows,
                     ", so raise options.min_size or options.scale_factor");
  }
  plan.AddWork(kWorkPerNode * (cascade.is_lbp() ? kLbpNodeCost : 1) * static_cast<double>(windows) *
               (cascade.stages()[0].end + cascade.node_count() / kNodesForOneTried));

  const DeviceTensor hits = plan.NewTensor({ElementType::kInt32, {words}});
  AtlasPlanner planner(
      plan, image.spec.channels() == 1 ? image : grey::PlanGrey(plan, image, options.channel_order),
      cascade, hits);
  const int64_t most_pixels =
      std::min(kMostAtlasPixels, plan.device().max_workspace_bytes / kWorkspacePerAtlasPixel);
  for (const Atlas& atlas : PackLayers(chosen.layers, cascade.window(), most_pixels))
    planner.Plan(atlas);
  return WindowHits{hits,
                    plan.NewTensor({ElementType::kUint8, {0, image.height(), image.width()}})};
}

}  // namespace ocula::engine::cascade
