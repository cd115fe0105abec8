#include "engine/ops/flow/field.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine {
namespace {

#include "kernels/flow/tasks.inc"

constexpr int kGroupSize = 128;
constexpr int kMaxRegions = 10'000;
constexpr int kMaxPoints = 10'000'000;
constexpr int kVectorsInPart = 16 * kGroupSize;
constexpr int64_t kVectorBytes = 2 * sizeof(float);

struct Results {
  DeviceTensor values;
  std::optional<DeviceTensor> confidences;
};

KernelSpec FieldKernel(const char* file, const char* name) {
  return {{{"flow/tasks.inc", "flow/values.cl", file}, kGroupSize}, name};
}

// The vectors whose positions lie in `rect`, as a rectangle of the field.
Rect Covered(const Rect& rect, const FieldLayout& layout) {
  const auto first_from = [](int64_t pixel, int block, int shift, int count) {
    return Narrow(
        std::min<int64_t>(DivideUp(std::max<int64_t>(pixel - block / 2, 0), shift), count));
  };
  const auto column = [&](int64_t x) {
    return first_from(x, layout.block.width, layout.shift.width, layout.size().width);
  };
  const auto row = [&](int64_t y) {
    return first_from(y, layout.block.height, layout.shift.height, layout.size().height);
  };
  return {column(rect.x), row(rect.y), column(int64_t{rect.x} + rect.width) - column(rect.x),
          row(int64_t{rect.y} + rect.height) - row(rect.y)};
}

// Positions in the frame as positions in the field, moved inside it.
std::vector<float> InField(const Tensor& points, const FieldLayout& layout) {
  const auto place = [](float pixel, int block, int shift, int count) {
    return static_cast<float>(std::clamp((pixel - (block - 1) / 2.0) / shift, 0.0, count - 1.0));
  };
  std::vector<float> places = points.ToVector<float>();
  for (size_t i = 0; i < places.size(); i += 2) {
    places[i] = place(places[i], layout.block.width, layout.shift.width, layout.size().width);
    places[i + 1] =
        place(places[i + 1], layout.block.height, layout.shift.height, layout.size().height);
  }
  return places;
}

absl::Status CheckPoints(const Tensor& points) {
  const TensorSpec& spec = points.spec();
  if (spec.shape != Shape{spec.rows(), 2} || spec.rows() > kMaxPoints) {
    return Invalid("result.points is ", spec.ToString(), "; it must be [count, 2], with at most ",
                   kMaxPoints, " points");
  }
  const std::vector<float> values = points.ToVector<float>();
  const auto bad =
      std::ranges::find_if_not(values, [](float value) { return std::isfinite(value); });
  if (bad == values.end()) return absl::OkStatus();
  return Invalid("result.points[", (bad - values.begin()) / 2, "] holds ", *bad,
                 "; it must be finite");
}

absl::Status CheckRegions(const FlowRegions& regions, ElementType vector_type) {
  if (vector_type != ElementType::kFloat32) {
    return Invalid("result.vector_type is ", NameOf(vector_type),
                   "; statistics of regions are always float32");
  }
  if (std::ssize(regions.rects) > kMaxRegions) {
    return Invalid("result.regions has ", regions.rects.size(), " rects; at most ", kMaxRegions,
                   " are allowed");
  }
  return absl::OkStatus();
}

// `shape` is that of the results, without the axis of a vector's two elements.
Results Resample(PlanBuilder& plan, const FlowField& field, Shape shape, ElementType type,
                 ResampleTask task) {
  Results results;
  task.rows = Narrow(shape[0]);
  task.columns = shape.size() > 1 ? Narrow(shape[1]) : 1;
  if (field.confidence) {
    results.confidences = plan.NewTensor({ElementType::kUint8, shape});
    task.at.confidence = field.confidence->address;
    task.at.confidences = results.confidences->address;
    task.confidence_pitch = field.confidence->pitch();
    task.confidences_pitch = results.confidences->pitch();
  }
  shape.push_back(2);
  results.values = plan.NewTensor({type, shape});
  task.at.flow = field.flow.address;
  task.at.vectors = results.values.address;
  task.width = field.flow.width();
  task.height = field.flow.height();
  task.flow_pitch = field.flow.pitch_in(kVectorBytes);
  task.vectors_pitch = results.values.pitch() / 2;
  task.vector_type = type == ElementType::kFloat32
                         ? kVectorsFloat32
                         : (IsFloat(type) ? kVectorsFloat16 : kVectorsInt16);
  if (task.rows == 0) return results;
  plan.AddLaunch(FieldKernel("flow/resample.cl", "field_resample"), task,
                 DivideUp(int64_t{task.rows} * task.columns, kGroupSize));
  return results;
}

Address AddressOf(const DeviceTensor& tensor, int x, int y) {
  return tensor.address +
         (y * DevicePitch(tensor.spec) + x * tensor.spec.channels() * SizeOf(tensor.spec.type));
}

Results Summarise(PlanBuilder& plan, const FlowField& field, const FieldLayout& layout,
                  const FlowRegions& regions) {
  const int count = Narrow(std::ssize(regions.rects));
  Results results{plan.NewTensor({ElementType::kFloat32, {count, 5}})};
  if (field.confidence) results.confidences = plan.NewTensor({ElementType::kUint8, {count}});
  if (count == 0) return results;

  std::vector<RegionTask> tasks;
  for (int i = 0; i < count; ++i) {
    const Rect rect = Covered(regions.rects[i], layout);
    const int parts = Narrow(DivideUp(int64_t{rect.width} * rect.height, kVectorsInPart));
    RegionTask task{.at = {.flow = AddressOf(field.flow, rect.x, rect.y),
                           .parts = plan.NewBuffer(parts * int64_t{sizeof(RegionPart)}),
                           .statistics = AddressOf(results.values, 0, i)},
                    .width = rect.width,
                    .height = rect.height,
                    .flow_pitch = field.flow.pitch_in(kVectorBytes),
                    .parts = parts,
                    .speed_threshold = static_cast<float>(regions.speed_threshold)};
    if (field.confidence && results.confidences) {
      task.at.confidence = AddressOf(*field.confidence, rect.x, rect.y);
      task.at.mean_confidence = results.confidences->address + i;
      task.confidence_pitch = field.confidence->pitch();
    }
    tasks.push_back(task);
  }
  plan.StartLaunch(FieldKernel("flow/regions.cl", "field_sum_parts"));
  for (const RegionTask& task : tasks) plan.AddTask(task, task.parts);
  plan.StartLaunch(FieldKernel("flow/regions.cl", "field_finish_regions"));
  for (const RegionTask& task : tasks) plan.AddTask(task, 1);
  return results;
}

Results Compact(PlanBuilder& plan, const FlowField& field, const FieldLayout& layout,
                const FlowResultOptions& options) {
  if (const auto* regions = std::get_if<FlowRegions>(&options.layout))
    return Summarise(plan, field, layout, *regions);
  if (const auto* sampled = std::get_if<FlowPoints>(&options.layout)) {
    return Resample(plan, field, {sampled->points.spec().rows()}, options.vector_type,
                    {.at = {.points = plan.Constant(InField(sampled->points, layout))}});
  }
  const int cell = std::get<FlowGrid>(options.layout).size;
  if (cell == 1 && options.vector_type == ElementType::kFloat32 && !field.confidence)
    return {field.flow};
  return Resample(plan, field,
                  {DivideUp(field.flow.height(), cell), DivideUp(field.flow.width(), cell)},
                  options.vector_type, {.cell_size = cell});
}

}  // namespace

absl::Status CheckResultOptions(const FlowResultOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "result."));
  if (const auto* regions = std::get_if<FlowRegions>(&options.layout))
    return CheckRegions(*regions, options.vector_type);
  if (const auto* sampled = std::get_if<FlowPoints>(&options.layout))
    return CheckPoints(sampled->points);
  return absl::OkStatus();
}

absl::Status CheckResultFits(const FlowResultOptions& options, const FieldLayout& layout) {
  const auto* regions = std::get_if<FlowRegions>(&options.layout);
  for (size_t i = 0; regions != nullptr && i < regions->rects.size(); ++i) {
    const Rect& rect = regions->rects[i];
    if (const Rect covered = Covered(rect, layout); covered.width > 0 && covered.height > 0)
      continue;
    return Invalid("result.regions.rects[", i, "] is ", rect.width, "x", rect.height, " at (",
                   rect.x, ", ", rect.y, "), which holds no ",
                   layout.block == Size{1, 1} ? "vector" : "block's centre", " of a ",
                   layout.frame.width, "x", layout.frame.height, " frame");
  }
  return absl::OkStatus();
}

std::vector<DeviceTensor> PlanResults(PlanBuilder& plan, const FlowField& field,
                                      const FieldLayout& layout, const FlowResultOptions& options) {
  const Results compact = Compact(plan, field, layout, options);
  std::vector<DeviceTensor> results = {compact.values};
  if (compact.confidences) results.push_back(*compact.confidences);
  if (options.cost && field.cost) results.push_back(*field.cost);
  return results;
}

}  // namespace ocula::engine
