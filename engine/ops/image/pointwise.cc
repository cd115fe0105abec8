#include "engine/ops/image/pointwise.h"

#include <bit>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/kernels.h"

namespace ocula::engine::image {
namespace {

static_assert(kMaximum == static_cast<int>(Arithmetic::kMaximum));

bool IsWiderThanFloat(ElementType type) {
  return type == ElementType::kInt32 || type == ElementType::kFloat64;
}

uint64_t BitsOf(double value, bool is_wide) {
  return is_wide ? std::bit_cast<uint64_t>(value)
                 : std::bit_cast<uint32_t>(static_cast<float>(value));
}

absl::Status CheckAlike(const TensorSpec& first, const TensorSpec& second) {
  if (second.type == first.type && second.rows() == first.rows() &&
      second.columns() == first.columns() && second.channels() == first.channels()) {
    return absl::OkStatus();
  }
  return Invalid("second is ", second.ToString(), "; it must be like first, which is ",
                 first.ToString());
}

// Repeats them along `elements`, as the image's channels repeat.
absl::Status FillBounds(absl::string_view field, const std::vector<double>& bounds,
                        const TensorSpec& image, std::span<float> elements) {
  if (bounds.size() != 1 && std::ssize(bounds) != image.channels()) {
    return Invalid(field, " has ", bounds.size(), " numbers, and image is ", image.ToString(),
                   "; it must have one, or one for each channel");
  }
  for (size_t i = 0; i < elements.size(); ++i) {
    const double bound = bounds[i % bounds.size()];
    elements[i] = static_cast<float>(IsFloat(image.type) ? bound : std::rint(bound));
  }
  return absl::OkStatus();
}

Step ArithmeticStep(Operand first, Operand second, Arithmetic operation) {
  return ImageStep({std::move(first), std::move(second)}, [=](PlanBuilder& plan, Operands images) {
    return PlanArithmetic(plan, images[0].tensor(), images[1].tensor(), operation);
  });
}

Step BitwiseStep(std::vector<Operand> operands, int operation) {
  return ImageStep(
      std::move(operands), [=](PlanBuilder& plan, Operands images) -> absl::StatusOr<Value> {
        const TensorSpec& spec = images[0].spec;
        OCULA_RETURN_IF_ERROR(CheckAlike(spec, images.back().spec));
        DeviceTensor result = plan.NewTensor(spec);
        const BitwiseTask task{
            .at = {images[0].tensor().address, images.back().tensor().address, result.address},
            .pitch = DevicePitch(spec),
            .pieces = {Narrow(DevicePitch(spec) / kCropBytes), result.height()},
            .operation = operation};
        LaunchOver(plan, Kernel(plan.device(), "image_bitwise"), task, task.pieces);
        return result;
      });
}

}  // namespace

absl::StatusOr<DeviceTensor> PlanConvert(PlanBuilder& plan, const DeviceTensor& image,
                                         const ConvertOptions& options) {
  const ElementType type = options.type.value_or(image.spec.type);
  const bool is_wide = IsWiderThanFloat(image.spec.type) || IsWiderThanFloat(type);
  if (is_wide) {
    OCULA_RETURN_IF_ERROR(RequireFloat64(
        plan, absl::StrCat("converting ", NameOf(image.spec.type), " to ", NameOf(type))));
  }

  DeviceTensor result = plan.NewTensor({type, image.spec.shape});
  const ConvertTask task{.at = {image.address, result.address},
                         .scale = BitsOf(options.scale, is_wide),
                         .offset = BitsOf(options.offset, is_wide),
                         .runs = RunsOf(result),
                         .image = FormatOf(image),
                         .result = FormatOf(result)};
  LaunchOver(plan, Kernel(plan.device(), is_wide ? "image_convert_wide" : "image_convert"), task,
             task.runs);
  return result;
}

absl::StatusOr<DeviceTensor> PlanInRange(PlanBuilder& plan, const DeviceTensor& image,
                                         const InRangeOptions& options) {
  DeviceTensor mask = plan.NewTensor({ElementType::kUint8, {image.height(), image.width()}});
  InRangeTask task{.at = {image.address, mask.address},
                   .runs = RunsOf(mask),
                   .image = FormatOf(image),
                   .mask = FormatOf(mask),
                   .channels = Narrow(image.spec.channels())};
  OCULA_RETURN_IF_ERROR(FillBounds("lower", options.lower, image.spec, task.lower));
  OCULA_RETURN_IF_ERROR(FillBounds("upper", options.upper, image.spec, task.upper));
  LaunchOver(plan, Kernel(plan.device(), "image_in_range"), task, task.runs);
  return mask;
}

absl::StatusOr<DeviceTensor> PlanCrop(PlanBuilder& plan, const DeviceTensor& image,
                                      const Rect& region) {
  OCULA_RETURN_IF_ERROR(CheckRegion("region", region, image.spec));

  TensorSpec spec = image.spec;
  spec.shape[0] = region.height;
  spec.shape[1] = region.width;
  DeviceTensor result = plan.NewTensor(spec);
  const int64_t pitch = DevicePitch(image.spec);
  const int64_t corner = region.y * pitch + region.x * spec.channels() * SizeOf(spec.type);
  const CropTask task{.at = {image.address + corner, result.address},
                      .image_pitch = pitch,
                      .result_pitch = DevicePitch(spec),
                      .pieces = {Narrow(DivideUp(spec.row_bytes(), kCropBytes)), region.height}};
  LaunchOver(plan, Kernel(plan.device(), "image_crop"), task, task.pieces);
  return result;
}

absl::StatusOr<DeviceTensor> PlanArithmetic(PlanBuilder& plan, const DeviceTensor& first,
                                            const DeviceTensor& second, Arithmetic operation) {
  OCULA_RETURN_IF_ERROR(CheckAlike(first.spec, second.spec));
  DeviceTensor result = plan.NewTensor(first.spec);
  const ArithmeticTask task{.at = {first.address, second.address, result.address},
                            .runs = RunsOf(result),
                            .format = FormatOf(result),
                            .operation = static_cast<int>(operation)};
  LaunchOver(plan, Kernel(plan.device(), "image_arithmetic"), task, task.runs);
  return result;
}

DeviceTensor PlanMagnitude(PlanBuilder& plan, const DeviceTensor& flow) {
  DeviceTensor result = plan.NewTensor({ElementType::kFloat32, {flow.height(), flow.width()}});
  const MagnitudeTask task{.at = {flow.address, result.address},
                           .runs = RunsOf(result),
                           .flow = FormatOf(flow),
                           .result = FormatOf(result),
                           .unit = flow.spec.type == ElementType::kInt16 ? 1.0F / 32 : 1};
  LaunchOver(plan, Kernel(plan.device(), "image_magnitude"), task, task.runs);
  return result;
}

absl::StatusOr<Step> GreyStep(Operand image, const GreyOptions& options) {
  return ImageStep({std::move(image)}, [options](PlanBuilder& plan, Operands images) {
    Value result = grey::PlanGrey(plan, images[0].tensor(), options.channel_order);
    result.reduction = images[0].reduction;
    return result;
  });
}

absl::StatusOr<Step> ConvertStep(Operand image, const ConvertOptions& options) {
  return ImageStep(std::move(image), PlanConvert, options);
}

absl::StatusOr<Step> CropStep(Operand image, const CropOptions& options) {
  return ImageStep(std::move(image), PlanCrop, options.region);
}

absl::StatusOr<Step> DifferenceStep(Operand first, Operand second) {
  return ArithmeticStep(std::move(first), std::move(second), Arithmetic::kDifference);
}

absl::StatusOr<Step> AbsoluteDifferenceStep(Operand first, Operand second) {
  return ArithmeticStep(std::move(first), std::move(second), Arithmetic::kAbsoluteDifference);
}

absl::StatusOr<Step> MinimumStep(Operand first, Operand second) {
  return ArithmeticStep(std::move(first), std::move(second), Arithmetic::kMinimum);
}

absl::StatusOr<Step> MaximumStep(Operand first, Operand second) {
  return ArithmeticStep(std::move(first), std::move(second), Arithmetic::kMaximum);
}

absl::StatusOr<Step> BitwiseAndStep(Operand first, Operand second) {
  return BitwiseStep({std::move(first), std::move(second)}, kAnd);
}

absl::StatusOr<Step> BitwiseOrStep(Operand first, Operand second) {
  return BitwiseStep({std::move(first), std::move(second)}, kOr);
}

absl::StatusOr<Step> BitwiseXorStep(Operand first, Operand second) {
  return BitwiseStep({std::move(first), std::move(second)}, kXor);
}

absl::StatusOr<Step> BitwiseNotStep(Operand image) { return BitwiseStep({std::move(image)}, kNot); }

absl::StatusOr<Step> AddWeightedStep(Operand first, Operand second,
                                     const AddWeightedOptions& options) {
  const auto plan_sum = [options](PlanBuilder& plan, Operands images) -> absl::StatusOr<Value> {
    OCULA_RETURN_IF_ERROR(CheckAlike(images[0].spec, images[1].spec));
    DeviceTensor result = plan.NewTensor(images[0].spec);
    const AddWeightedTask task{
        .at = {images[0].tensor().address, images[1].tensor().address, result.address},
        .runs = RunsOf(result),
        .format = FormatOf(result),
        .alpha = static_cast<float>(options.alpha),
        .beta = static_cast<float>(options.beta),
        .gamma = static_cast<float>(options.gamma)};
    LaunchOver(plan, Kernel(plan.device(), "image_add_weighted"), task, task.runs);
    return result;
  };
  return ImageStep({std::move(first), std::move(second)}, plan_sum);
}

absl::StatusOr<Step> InRangeStep(Operand image, const InRangeOptions& options) {
  return ImageStep(std::move(image), PlanInRange, options);
}

absl::StatusOr<Step> MagnitudeStep(Operand flow) {
  return ImageStep({std::move(flow)}, [](PlanBuilder& plan, Operands flows) {
    return PlanMagnitude(plan, flows[0].tensor());
  });
}

}  // namespace ocula::engine::image
