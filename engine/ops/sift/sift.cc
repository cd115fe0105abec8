#include "engine/ops/sift/sift.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/ops/sift/pyramid.h"
#include "engine/ops/table/table.h"

namespace ocula::engine::sift {
namespace {

using enum ElementType;

constexpr int kGroupSize = 64;
// Of the first layer. Photographs have a quarter as many extrema, or fewer.
constexpr int64_t kPixelsPerExtremum = 256;
constexpr double kWorkPerDifference = 20;
constexpr double kWorkPerGradient = 100;
// For each row of capacity.
constexpr double kUsualGradients = 1000;

KernelSpec KeypointKernel(const PlanBuilder& plan, std::string name) {
  return {features::ProgramOf(
              plan, kGroupSize,
              {"sift/tasks.inc",
               features::UsesStrips(plan) ? "sift/bins_plain.cl" : "sift/bins_atomic.cl",
               "sift/gradients.cl", "sift/orient.cl", "sift/describe.cl"}),
          std::move(name)};
}

struct Extrema {
  DeviceTensor rows;  // In no order.
  table::Sorted sorted;
};

Extrema PlanExtrema(PlanBuilder& plan, const Pyramid& pyramid, const features::Subject& subject,
                    const FeatureOptions& options) {
  const Room room = plan.NewRoom(1024 + pyramid.octaves[0].layer_size / kPixelsPerExtremum);
  const DeviceTensor rows = plan.NewTensor({kFloat32, {room.capacity, kKeypointColumns}});
  const DeviceTensor keys = plan.NewTensor({kInt64, {room.capacity}}, room.wanted);
  ExtremaTask task{
      .at = {pyramid.address, subject.mask_address(), rows.address, keys.address, keys.count},
      .framing = subject.framing,
      .number = pyramid.first_number,
      .layers = options.octave_layers,
      .capacity = Narrow(room.capacity),
      .least_difference = static_cast<float>(
          std::floor(0.5 * options.contrast_threshold / options.octave_layers * 255)),
      .contrast_threshold = static_cast<float>(options.contrast_threshold),
      .edge_threshold = static_cast<float>(options.edge_threshold),
      .sigma = static_cast<float>(options.sigma)};
  plan.AddLaunch(LayerKernel(plan, "sift_clear_extrema"), task, 1);
  plan.StartLaunch(LayerKernel(plan, "sift_find_extrema"));
  for (const Octave& octave : pyramid.octaves) {
    if (std::min(octave.width, octave.height) <= 2 * kBorder) break;
    task.octave = octave;
    plan.AddTask(task, GroupsForRuns(plan, octave.width - kBorder, octave.height - 2 * kBorder));
    plan.AddWork(kWorkPerDifference * task.layers * static_cast<double>(octave.layer_size));
    ++task.number;
  }
  return {rows, table::PlanSorts(plan, {{keys}})[0]};
}

DeviceTensor PlanKeypoints(PlanBuilder& plan, const Extrema& extrema, KeypointsTask task,
                           std::optional<int> most) {
  const DeviceTensor& order = extrema.sorted.order;
  const DeviceTensor angle_counts = plan.NewTensor(order.spec, order.count);
  task.at.extrema = extrema.rows.address;
  task.at.keys = extrema.sorted.keys.address;
  task.at.order = order.address;
  task.at.extremum_count = order.count;
  task.at.angles = plan.NewTensor({kFloat32, {int64_t{order.height()} * kMostAngles}}).address;
  task.at.angle_counts = angle_counts.address;
  task.extremum_capacity = order.height();
  task.workers = features::WorkersFor(plan, order.height());
  plan.AddLaunch(KeypointKernel(plan, "sift_orient"), task, task.workers);

  const table::Scan scan = table::PlanScans(plan, {angle_counts})[0];
  task.most = most.value_or(Narrow(Limits::kHighestCount));
  // About a sixth of extrema have a second orientation.
  const Room room = plan.NewRoom(std::min<int64_t>(task.most, int64_t{order.height()} * 5 / 4));
  DeviceTensor keypoints =
      plan.NewTensor({kFloat32, {room.capacity, kKeypointColumns}}, plan.NewCount());
  task.at.starts = scan.starts.address;
  task.at.total = scan.total;
  task.at.keypoints = keypoints.address;
  task.at.count = keypoints.count;
  task.at.wanted = room.wanted;
  task.capacity = keypoints.height();
  task.workers = features::WorkersFor(plan, DivideUp(order.height(), kGroupSize));
  plan.AddLaunch(KeypointKernel(plan, "sift_list_keypoints"), task, task.workers);
  plan.AddWork(kWorkPerGradient * kUsualGradients * keypoints.height());
  return keypoints;
}

// A keypoint's octave may be far finer than its size, and its window then covers up to the layer.
double GradientsOf(const Tensor& keypoints, const Pyramid& pyramid, const Framing& framing) {
  constexpr double kWindowsPerSize = 7.5;
  const std::vector<float> values = keypoints.ToVector<float>();
  double gradients = 0;
  for (size_t i = 0; i < values.size(); i += kKeypointColumns) {
    const double size = values[i + 2] / std::min(framing.scale_x, framing.scale_y);
    const int packed = static_cast<int>(values[i + 5]);
    const int wanted = packed >= 0 ? static_cast<int8_t>(packed) : std::ilogb(size / 8);
    const int index =
        std::clamp(wanted - pyramid.first_number, 0, Narrow(std::ssize(pyramid.octaves)) - 1);
    const double side = std::ldexp(kWindowsPerSize * size, -pyramid.first_number - index);
    gradients += std::min(side * side, static_cast<double>(pyramid.octaves[index].layer_size));
  }
  return gradients;
}

}  // namespace

features::Described PlanSift(PlanBuilder& plan, const features::Subject& subject,
                             const FeatureOptions& options) {
  const Pyramid pyramid = PlanPyramid(plan, subject.image, options);
  KeypointsTask task{.at = {.pyramid = pyramid.address, .octaves = plan.Constant(pyramid.octaves)},
                     .framing = subject.framing,
                     .first_number = pyramid.first_number,
                     .octaves = Narrow(std::ssize(pyramid.octaves)),
                     .layers = options.octave_layers,
                     .takes_root = options.root ? 1 : 0,
                     .sigma = static_cast<float>(options.sigma)};
  if (subject.keypoints)
    plan.AddWork(kWorkPerGradient * GradientsOf(*subject.keypoints, pyramid, subject.framing));
  const DeviceTensor keypoints =
      subject.keypoints ? plan.Upload(*subject.keypoints)
                        : PlanKeypoints(plan, PlanExtrema(plan, pyramid, subject, options), task,
                                        options.max_features);
  const DeviceTensor descriptors =
      plan.NewTensor({kUint8, {keypoints.height(), kLength}}, keypoints.count);
  task.at.keypoints = keypoints.address;
  task.at.count = keypoints.count;
  task.at.descriptors = descriptors.address;
  task.capacity = keypoints.height();
  // Given keypoints may be slow, so each is a group that a slice can end after.
  task.workers = subject.keypoints ? task.capacity : features::WorkersFor(plan, task.capacity);
  plan.AddLaunch(KeypointKernel(plan, "sift_describe"), task, task.workers);
  return {keypoints, descriptors};
}

}  // namespace ocula::engine::sift
