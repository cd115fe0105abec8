#include "engine/ops/orb/orb.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/ops/image/shrink.h"
#include "engine/ops/image/threshold.h"
#include "engine/ops/orb/pairs.h"
#include "engine/ops/table/table.h"

namespace ocula::engine::orb {
namespace {

using enum ElementType;
using features::Framing;
#include "kernels/orb/tasks.inc"

constexpr int kGroupSize = 128;
constexpr int kUsualFeatures = 500;
constexpr double kWorkPerPixel = 40;
constexpr double kWorkPerKeypoint = 50'000;

// With its rim.
Size TileOf(const PlanBuilder& plan) {
  return features::UsesStrips(plan) ? Size{256, 64} : Size{64, 32};
}

KernelSpec Kernel(const PlanBuilder& plan, std::string name) {
  return {
      features::ProgramOf(
          plan, kGroupSize,
          {"orb/tasks.inc",
           features::UsesStrips(plan) ? "orb/bytes_sixteen.cl" : "orb/bytes_one.cl",
           "orb/corners.cl", "orb/describe.cl"},
          {Define("TILE_WIDTH", TileOf(plan).width), Define("TILE_HEIGHT", TileOf(plan).height)}),
      std::move(name)};
}

DeviceTensor Shrunk(PlanBuilder& plan, const DeviceTensor& image, Size size) {
  DeviceTensor shrunk = plan.NewTensor({kUint8, {size.height, size.width}});
  image::PlanShrinking(plan, image, shrunk, {{size, 0, {0, 0, size.width, size.height}}});
  return shrunk;
}

// Each is made from the one before, down to the last with both sides above `margin`. There is at
// least one.
std::vector<Level> PlanLevels(PlanBuilder& plan, DeviceTensor last, const FeatureOptions& options,
                              int margin) {
  const auto width = static_cast<float>(last.width()), height = static_cast<float>(last.height());
  std::vector<Level> levels = {{{last.address}, last.width(), last.height(), last.pitch(), 1}};
  for (int number = 1; number < options.levels; ++number) {
    // OpenCV's sizes follow from float32.
    const auto scale =
        static_cast<float>(std::pow(double{static_cast<float>(options.scale_factor)}, number));
    const Size size = {Narrow(std::lrint(width * (1 / scale))),
                       Narrow(std::lrint(height * (1 / scale)))};
    if (std::min(size.width, size.height) <= margin) break;
    last = Shrunk(plan, last, size);
    levels.push_back({{last.address}, size.width, size.height, last.pitch(), scale});
  }
  return levels;
}

// For each level, the pixels that come wholly from within the mask, as OpenCV finds them.
std::vector<Address> PlanLevelMasks(PlanBuilder& plan, const std::vector<Level>& levels,
                                    const std::optional<DeviceTensor>& mask) {
  std::vector<Address> masks(levels.size());
  if (!mask) return masks;
  DeviceTensor last = image::PlanThreshold(plan, *mask, 0, false);
  for (size_t i = 0; i < levels.size(); ++i) {
    last = image::PlanThreshold(plan, Shrunk(plan, last, {levels[i].width, levels[i].height}), 254,
                                false);
    masks[i] = last.address;
  }
  return masks;
}

// Each level's share falls as its side does, and the last takes what is left.
std::vector<int> SharesOf(const FeatureOptions& options) {
  const int all = options.max_features.value_or(kUsualFeatures);
  const auto ratio = static_cast<float>(1 / double{static_cast<float>(options.scale_factor)});
  float share = static_cast<float>(all) * (1 - ratio) /
                (1 - static_cast<float>(std::pow(double{ratio}, options.levels)));
  std::vector<int> shares;
  for (int left = all; std::ssize(shares) < options.levels; left -= shares.back(), share *= ratio)
    shares.push_back(
        std::ssize(shares) + 1 < options.levels ? std::min(Narrow(std::lrint(share)), left) : left);
  return shares;
}

// Gives each level its chosen corners, and returns the most that there can be.
int64_t PlanCorners(PlanBuilder& plan, std::vector<Level>& levels, const features::Subject& subject,
                    const FeatureOptions& options) {
  const std::vector<int> shares = SharesOf(options);
  const std::vector<Address> covered = PlanLevelMasks(plan, levels, subject.mask);
  const bool uses_harris = options.score == CornerScore::kHarris;
  const auto inside = [&options](int side) { return std::max(side - 2 * options.border, 0); };
  std::vector<CornersTask> tasks;
  std::vector<table::Sort> sorts;
  for (size_t i = 0; i < levels.size(); ++i) {
    const Level& level = levels[i];
    // No two corners are neighbours.
    const int64_t most_corners =
        DivideUp(inside(level.width), 2) * DivideUp(inside(level.height), 2);
    const int shortlist = (uses_harris ? 2 : 1) * shares[i];
    // Corners that tie with the last of the shortlist are ranked too.
    const Room room =
        plan.NewRoom(std::min<int64_t>(most_corners, int64_t{shortlist} * 3 / 2 + 512));
    const DeviceTensor keys = plan.NewTensor({kInt64, {room.capacity}}, room.wanted);
    sorts.push_back({keys, std::max(shares[i], 1)});
    tasks.push_back(
        {.at = {.image = level.at.image,
                .mask = subject.mask_address(),
                .covered = covered[i],
                .tallies = plan.NewTensor({kInt32, {kTallies}}).address,
                .positions = plan.NewTensor({kInt32, {most_corners}}).address,
                .scores = plan.NewBuffer(most_corners),
                .keys = keys.address,
                .key_count = keys.count},
         .framing = subject.framing,
         .width = level.width,
         .height = level.height,
         .pitch = level.pitch,
         .scale = level.scale,
         .border = options.border,
         .threshold = options.fast_threshold,
         .shortlist = shortlist,
         .uses_harris = uses_harris ? 1 : 0,
         .key_capacity = keys.height(),
         .workers = std::min(Narrow(DivideUp(most_corners + 1, 16 * int64_t{kGroupSize})),
                             2 * plan.device().compute_units)});
  }
  plan.StartLaunch(Kernel(plan, "orb_clear_corners"));
  for (const CornersTask& task : tasks) plan.AddTask(task, 1);
  plan.StartLaunch(Kernel(plan, "orb_find_corners"));
  for (const CornersTask& task : tasks) {
    const int64_t tiles = DivideUp(inside(task.width), TileOf(plan).width - 2) *
                          DivideUp(inside(task.height), TileOf(plan).height - 2);
    plan.AddTask(task, task.shortlist > 0 ? tiles : 0);
    plan.AddWork(kWorkPerPixel * task.width * task.height);
  }
  plan.StartLaunch(Kernel(plan, "orb_rank_corners"));
  for (const CornersTask& task : tasks) plan.AddTask(task, task.workers);

  const std::vector<table::Sorted> sorted = table::PlanSorts(plan, sorts);
  int64_t capacity = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i].at.keys = sorted[i].keys.address;
    levels[i].at.count = sorted[i].keys.count;
    capacity += std::min(shares[i], sorted[i].keys.height());
  }
  return capacity;
}

}  // namespace

features::Described PlanOrb(PlanBuilder& plan, const features::Subject& subject,
                            const FeatureOptions& options) {
  std::vector<Level> levels =
      PlanLevels(plan, subject.image, options, subject.keypoints ? 0 : 2 * options.border);
  const DeviceTensor keypoints =
      subject.keypoints
          ? plan.Upload(*subject.keypoints)
          : plan.NewTensor(
                {kFloat32, {PlanCorners(plan, levels, subject, options), kKeypointColumns}},
                plan.NewCount());
  const DeviceTensor descriptors =
      plan.NewTensor({kUint8, {keypoints.height(), kLength}}, keypoints.count);
  DescribeTask task{
      .at = {.pairs = plan.Constant(std::vector(kPairOffsets.begin(), kPairOffsets.end())),
             .keypoints = keypoints.address,
             .count = keypoints.count,
             .descriptors = descriptors.address},
      .framing = subject.framing,
      .levels = Narrow(std::ssize(levels)),
      .given = subject.keypoints ? keypoints.height() : 0,
      .workers = features::WorkersFor(plan, keypoints.height())};
  plan.StartLaunch(Kernel(plan, "orb_describe"));
  task.at.levels = plan.Table(std::move(levels));
  plan.AddTask(task, task.workers);
  plan.AddWork(kWorkPerKeypoint * keypoints.height());
  return {keypoints, descriptors};
}

}  // namespace ocula::engine::orb
