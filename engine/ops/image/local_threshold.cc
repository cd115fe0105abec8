// A mask of where an image on the device is above the level of its surroundings.
#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/image/range.h"
#include "engine/ops/image/steps.h"
#include "engine/ops/integral/tables.h"

namespace ocula::engine::image {
namespace {

using enum ElementType;

constexpr double kDefaultK = 0.2;
constexpr double kRangeOfBytes = 255 / 2.0;

absl::Status CheckOptions(const LocalThresholdOptions& options) {
  const auto check = [&](absl::string_view field, std::optional<double> value, LocalMethod owner) {
    if (!value || options.method == owner) return absl::OkStatus();
    return Invalid(field, " is ", *value, "; it must be unset unless the method is ",
                   owner == LocalMethod::kMean ? "mean" : "sauvola");
  };
  OCULA_RETURN_IF_ERROR(check("offset", options.offset, LocalMethod::kMean));
  OCULA_RETURN_IF_ERROR(check("k", options.k, LocalMethod::kSauvola));
  return check("range", options.range, LocalMethod::kSauvola);
}

// An integer p is above round(sum / area) - offset if sum - area * p is under this. The area is
// odd.
int64_t ExcessLimit(const LocalThresholdOptions& options) {
  const double offset = std::clamp(options.offset.value_or(0), -65536.0, 65536.0);
  const int64_t area = int64_t{options.window} * options.window;
  return area * static_cast<int64_t>(options.invert ? std::floor(offset) : std::ceil(offset)) -
         area / 2;
}

// An image with its border, and the tables of its windows.
class PaddedImage {
 public:
  PaddedImage(const DeviceTensor& image, int window)
      : window_(window),
        radius_(window / 2),
        left_(Narrow(RoundUp(radius_, kRunLength))),
        shape_{image.height() + 2 * radius_, left_ + image.width() + radius_} {}

  int64_t pixel_count() const { return shape_[0] * shape_[1]; }

  void Fill(PlanBuilder& plan, const DeviceTensor& image, bool reflects) {
    values_ = plan.NewTensor({image.spec.type, shape_});
    if (IsFloat(image.spec.type)) flaws_ = plan.NewTensor({kUint8, shape_});
    const PadTask task{.at = {image.address, values_.address, flaws_.address},
                       .runs = RunsOf(values_),
                       .image = FormatOf(image),
                       .padded = FormatOf(values_),
                       .flaws = FormatOf(flaws_),
                       .height = image.height(),
                       .left = left_,
                       .top = radius_,
                       .reflects = reflects ? 1 : 0};
    LaunchOver(plan, Kernel(plan.device(), "image_pad"), task, task.runs);
  }

  // These start at the first window's top left.
  DeviceTensor PlanSums(PlanBuilder& plan, integral::TableKind kind) const {
    return PlanWindows(plan, values_, kind);
  }
  DeviceTensor PlanFlaws(PlanBuilder& plan) const {
    return PlanWindows(plan, flaws_, integral::TableKind::kSum);
  }

 private:
  DeviceTensor PlanWindows(PlanBuilder& plan, const DeviceTensor& padded,
                           integral::TableKind kind) const {
    // The table may wrap, so long as no window's sum does.
    ElementType type = kFloat64;
    if (!IsFloat(padded.spec.type))
      type = integral::FitsInt32({padded.spec.type, {window_, window_}}, kind) ? kInt32 : kInt64;
    const int unused = left_ - radius_;
    DeviceTensor table = integral::PlanTable(
        plan, integral::SummedImage(padded, {0, 0, padded.width(), padded.height()}), kind, type);
    table.address = table.address + int64_t{unused} * SizeOf(type);
    return table;
  }

  const int window_;
  const int radius_;
  const int left_;
  const Shape shape_;
  DeviceTensor values_;
  DeviceTensor flaws_;
};

absl::StatusOr<ScaledValues> PlanLocalThreshold(const LocalThresholdOptions& options,
                                                PlanBuilder& plan, std::span<const Value> values,
                                                const std::optional<Scale>& earlier) {
  DeviceTensor image = values[0].tensor();
  OCULA_RETURN_IF_ERROR(CheckOptions(options));
  const bool is_float = IsFloat(image.spec.type);
  if (is_float) OCULA_RETURN_IF_ERROR(RequireFloat64(plan, "a local threshold of a float image"));
  PaddedImage padded(image, options.window);
  if (padded.pixel_count() > Limits::kHighestCount) {
    return Exhausted("with the window's border, image has ", padded.pixel_count(),
                     " pixels; the limit is ", Limits::kHighestCount);
  }

  const bool is_sauvola = options.method == LocalMethod::kSauvola;
  ScaledValues result{.scale = {.option = "range", .value = options.range.value_or(kRangeOfBytes)}};
  if (is_sauvola && !options.range && image.spec.type != kUint8) {
    const DeviceTensor range = PlanRanges(plan, {image})[0];
    result.chosen = PlanScale(plan, ScalePurpose::kSauvola, image.spec.type, range, range, earlier);
  }
  image = PlanWithoutNoData(plan, {image})[0];
  padded.Fill(plan, image, is_sauvola);
  const DeviceTensor sums = padded.PlanSums(plan, integral::TableKind::kSum);
  const DeviceTensor squares =
      is_sauvola ? padded.PlanSums(plan, integral::TableKind::kSquaredSum) : DeviceTensor();
  const DeviceTensor flaws = is_float ? padded.PlanFlaws(plan) : DeviceTensor();

  const DeviceTensor mask = plan.NewTensor({kUint8, image.spec.shape});
  const LocalThresholdTask task{
      .at = {image.address, mask.address, sums.address, squares.address, flaws.address,
             result.chosen ? result.chosen->address : Address()},
      .excess_limit = ExcessLimit(options),
      .runs = RunsOf(mask),
      .image = FormatOf(image),
      .mask = FormatOf(mask),
      .sums = FormatOf(sums),
      .squares = FormatOf(squares),
      .flaws = FormatOf(flaws),
      .window = options.window,
      .offset = static_cast<float>(options.offset.value_or(0)),
      .k = static_cast<float>(options.k.value_or(kDefaultK)),
      .inverse_range = static_cast<float>(1 / result.scale.value),
      .invert = options.invert ? 1 : 0};
  LaunchOver(
      plan,
      Kernel(plan.device(), is_float ? "image_local_threshold_float" : "image_local_threshold"),
      task, task.runs);
  result.values = {mask};
  return result;
}

}  // namespace

absl::StatusOr<Step> LocalThresholdStep(Operand image, const LocalThresholdOptions& options) {
  Step step{.operands = {std::move(image)}, .results = {{"image"}}};
  if (options.method == LocalMethod::kSauvola) {
    step.plan_scaled = std::bind_front(PlanLocalThreshold, options);
    return step;
  }
  step.plan = [options](PlanBuilder& plan,
                        std::span<const Value> values) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(ScaledValues result, PlanLocalThreshold(options, plan, values, {}));
    return std::move(result.values);
  };
  return step;
}

}  // namespace ocula::engine::image
