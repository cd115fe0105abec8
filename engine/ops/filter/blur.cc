// Gaussian and box blurs.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/filter/kernels.h"
#include "engine/ops/filter/steps.h"
#include "engine/ops/integral/tables.h"

namespace ocula::engine::filter {
namespace {

using enum ElementType;
using Weights = std::vector<float>;

constexpr double kWorkPerTap = 2;
constexpr double kWorkPerPlainTap = 30;
// The most that uint8's weights may sum to along an axis.
constexpr int kByteUnit = 256;

// With no sigma, OpenCV's small windows are binomial, or near it.
std::vector<double> HalfOfGaussian(int size, double sigma) {
  const std::vector<std::vector<double>> small = {
      {1}, {1, 2}, {1, 4, 6}, {2, 7, 14, 18}, {4, 13, 30, 51, 60}};
  if (sigma == 0 && size / 2 < std::ssize(small)) return small[size / 2];
  if (sigma == 0) sigma = 0.15 * size + 0.35;
  std::vector<double> heights;
  for (int offset = -(size / 2); offset < 0; ++offset)
    heights.push_back(std::exp(-0.5 * (offset / sigma) * (offset / sigma)));
  heights.push_back(1);
  return heights;
}

// They sum to `unit`. Unless that is 1 they are whole numbers, as OpenCV's are for unsigned pixels:
// each takes on the rounding error of the one further out.
Weights GaussianWeights(int size, double sigma, double unit) {
  const std::vector<double> heights = HalfOfGaussian(size, sigma);
  const double total = 2 * std::reduce(heights.begin(), heights.end()) - heights.back();
  Weights weights(size);
  double error = 0, rest = unit;
  for (int i = 0; i < size / 2; ++i) {
    const double wanted = heights[i] / total * unit + error,
                 weight = unit > 1 ? std::rint(wanted) : wanted;
    weights[i] = weights[size - 1 - i] = static_cast<float>(weight);
    error = wanted - weight;
    rest -= 2 * weight;
  }
  weights[size / 2] = static_cast<float>(rest);
  return weights;
}

DeviceTensor PlanSeparable(PlanBuilder& plan, const DeviceTensor& image, const Weights& across,
                           const Weights& down, double scale, Border border) {
  const auto upload = [&plan](Weights weights) {
    weights.resize(weights.size() + kBlock);
    return plan.Constant(std::move(weights));
  };
  DeviceTensor result = plan.NewTensor(image.spec);
  SeparableTask task{.at = {image.address, result.address, upload(across), upload(down)},
                     .image = FormatOf(image),
                     .result = FormatOf(result),
                     .height = image.height(),
                     .channels = Narrow(image.spec.channels()),
                     .border = static_cast<int>(border),
                     .radius_x = Narrow(std::ssize(across) / 2),
                     .radius_y = Narrow(std::ssize(down) / 2),
                     .scale = static_cast<float>(scale)};
  const Grid elements = {task.image.length, task.height};
  const double taps =
      static_cast<double>(across.size() + down.size()) * elements.columns * elements.rows;
  const int halo = task.radius_x * task.channels;
  // A tile finds its rows with 32 bits.
  if (across.size() % 2 == 0 || down.size() % 2 == 0 || std::max(halo, task.radius_y) > kMostHalo ||
      task.image.pitch > (1 << 22)) {
    const DeviceTensor sums = plan.NewTensor({kFloat32, image.spec.shape});
    SeparableTask columns = task;
    columns.at.result = task.at.image = sums.address;
    columns.result = task.image = FormatOf(sums);
    columns.scale = 1;
    columns.taps = Narrow(std::ssize(down));
    task.taps = Narrow(std::ssize(across));
    task.at.column_weights = {};
    for (const SeparableTask& pass : {columns, task})
      image::LaunchOver(plan, Kernel(plan, "filter_lines"), pass, elements);
    plan.AddWork(kWorkPerPlainTap * taps);
    return result;
  }
  plan.AddWork(kWorkPerTap * taps);
  if (UsesStrips(plan)) {
    if (border == Border::kConstant)
      task.at.zeros = plan.Constant(std::vector<uint8_t>(task.image.pitch));
    plan.AddLaunch(
        Kernel(plan, "filter_strips"), task,
        DivideUp(elements.columns, kStripElements) * DivideUp(elements.rows, kStripRows));
  } else {
    task.tile_elements = (kTileSpan - 2 * halo) / (kBlock * task.channels) * kBlock * task.channels;
    plan.AddLaunch(
        Kernel(plan, "filter_tiles"), task,
        DivideUp(elements.columns, task.tile_elements) * DivideUp(elements.rows, kBlock));
  }
  return result;
}

absl::StatusOr<DeviceTensor> PlanGaussian(PlanBuilder& plan, const DeviceTensor& image,
                                          const GaussianBlurOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckBorder(options.border));
  const ElementType type = image.spec.type;
  const double unit = type == kUint8 ? kByteUnit : type == kUint16 ? 65536 : 1;
  const double sigma_y = options.sigma_y > 0 ? options.sigma_y : options.sigma;
  const auto [width, height] = options.size.value_or(Size{});
  if ((width == 0 && options.sigma == 0) || (height == 0 && sigma_y == 0))
    return Invalid("size and sigma are both unset or 0; one is required");
  const auto weights = [&](int size, double sigma) {
    return GaussianWeights(
        size > 0 ? size : Narrow(std::lrint(sigma * (type == kUint8 ? 6 : 8) + 1)) | 1, sigma,
        unit);
  };
  return PlanSeparable(plan, image, weights(width, options.sigma), weights(height, sigma_y),
                       1 / (unit * unit), options.border);
}

absl::StatusOr<DeviceTensor> PlanBox(PlanBuilder& plan, const DeviceTensor& image,
                                     const BoxBlurOptions& options) {
  // Up to this, direct sums are the quicker, and float32 rounds their means rightly.
  constexpr int kMostDirectSide = 31;
  OCULA_RETURN_IF_ERROR(CheckBorder(options.border));
  const auto [width, height] = options.size;
  // In a table, one NaN or outlier would spoil every window after it.
  if (IsFloat(image.spec.type) ||
      (image.spec.type == kUint8 && std::max(width, height) <= kMostDirectSide &&
       width * height % 2 == 1))
    return PlanSeparable(plan, image, Weights(width, 1), Weights(height, 1), 1.0 / width / height,
                         options.border);

  OCULA_ASSIGN_OR_RETURN(const Padded padded,
                         PlanPadding(plan, image, options.size, options.border));
  const ElementType type =
      integral::FitsInt32({image.spec.type, {height, width}}, integral::TableKind::kSum) ? kInt32
                                                                                         : kInt64;
  const DeviceTensor table = integral::PlanTable(
      plan,
      integral::SummedImage(padded.tensor, {0, 0, padded.tensor.width(), padded.tensor.height()}),
      integral::TableKind::kSum, type);
  DeviceTensor result = plan.NewTensor(image.spec);
  const BoxTask task{.at = {table.address + int64_t{padded.unused} * SizeOf(type), result.address},
                     .runs = image::RunsOf(result),
                     .table = FormatOf(table),
                     .result = FormatOf(result),
                     .window_elements = Narrow(width * image.spec.channels()),
                     .window_rows = height,
                     .area = width * height};
  image::LaunchOver(plan, Kernel(plan, "filter_box"), task, task.runs);
  return result;
}

}  // namespace

absl::StatusOr<Step> GaussianBlurStep(Operand image, const GaussianBlurOptions& options) {
  return ImageStep(std::move(image), PlanGaussian, options);
}

absl::StatusOr<Step> BoxBlurStep(Operand image, const BoxBlurOptions& options) {
  return ImageStep(std::move(image), PlanBox, options);
}

}  // namespace ocula::engine::filter
