#include "engine/ops/image/pointwise.h"

#include <bit>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/image/kernels.h"

namespace ocula::engine {
namespace {

using enum ElementType;
using pixels::FormatOf;
using pixels::Kernel;
using pixels::RunsOf;

static_assert(pixels::kMaximum == static_cast<int>(Arithmetic::kMaximum));

constexpr auto kConvertible = {kUint8, kInt8,    kUint16,  kInt16,
                               kInt32, kFloat16, kFloat32, kFloat64};

bool IsWiderThanFloat(ElementType type) { return type == kInt32 || type == kFloat64; }

uint64_t BitsOf(double value, bool is_wide) {
  return is_wide ? std::bit_cast<uint64_t>(value)
                 : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace

absl::StatusOr<DeviceTensor> PlanConvert(PlanBuilder& plan, const DeviceTensor& image,
                                         const ConvertOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image.spec, kConvertible, {1, 2, 3, 4}));
  const ElementType type = options.type.value_or(image.spec.type);
  OCULA_RETURN_IF_ERROR(CheckType("type", type, kConvertible));
  OCULA_RETURN_IF_ERROR(pixels::CheckFinite("scale", options.scale));
  OCULA_RETURN_IF_ERROR(pixels::CheckFinite("offset", options.offset));
  const bool is_wide = IsWiderThanFloat(image.spec.type) || IsWiderThanFloat(type);
  if (is_wide) {
    OCULA_RETURN_IF_ERROR(RequireFloat64(
        plan, absl::StrCat("converting ", NameOf(image.spec.type), " to ", NameOf(type))));
  }

  DeviceTensor result = plan.NewTensor({type, image.spec.shape});
  const pixels::ConvertTask task{.at = {image.address, result.address},
                                 .scale = BitsOf(options.scale, is_wide),
                                 .offset = BitsOf(options.offset, is_wide),
                                 .runs = RunsOf(result),
                                 .image = FormatOf(image),
                                 .result = FormatOf(result)};
  LaunchOver(plan, Kernel(plan.device(), is_wide ? "image_convert_wide" : "image_convert"), task,
             task.runs);
  return result;
}

absl::StatusOr<DeviceTensor> PlanCrop(PlanBuilder& plan, const DeviceTensor& image,
                                      const Rect& region) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image.spec, {image.spec.type}, {1, 2, 3, 4}));
  OCULA_RETURN_IF_ERROR(CheckRegion("region", region, image.spec));

  TensorSpec spec = image.spec;
  spec.shape[0] = region.height;
  spec.shape[1] = region.width;
  DeviceTensor result = plan.NewTensor(spec);
  const int64_t pitch = DevicePitch(image.spec);
  const int64_t corner = region.y * pitch + region.x * spec.channels() * SizeOf(spec.type);
  const pixels::CropTask task{
      .at = {image.address + corner, result.address},
      .image_pitch = pitch,
      .result_pitch = DevicePitch(spec),
      .pieces = {Narrow(DivideUp(spec.row_bytes(), pixels::kCropBytes)), region.height}};
  LaunchOver(plan, Kernel(plan.device(), "image_crop"), task, task.pieces);
  return result;
}

absl::StatusOr<DeviceTensor> PlanArithmetic(PlanBuilder& plan, const DeviceTensor& first,
                                            const DeviceTensor& second, Arithmetic operation) {
  OCULA_RETURN_IF_ERROR(pixels::CheckPixels(plan, "first", first.spec));
  OCULA_RETURN_IF_ERROR(pixels::CheckPixels(plan, "second", second.spec));
  if (second.spec.type != first.spec.type || second.height() != first.height() ||
      second.width() != first.width() || second.spec.channels() != first.spec.channels()) {
    return Invalid("second is ", second.spec.ToString(), "; it must be like first, which is ",
                   first.spec.ToString());
  }

  DeviceTensor result = plan.NewTensor(first.spec);
  const pixels::ArithmeticTask task{.at = {first.address, second.address, result.address},
                                    .runs = RunsOf(result),
                                    .format = FormatOf(result),
                                    .operation = static_cast<int>(operation)};
  LaunchOver(plan, Kernel(plan.device(), "image_arithmetic"), task, task.runs);
  return result;
}

absl::StatusOr<DeviceTensor> PlanMagnitude(PlanBuilder& plan, const DeviceTensor& flow) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "flow", flow.spec, {kFloat32, kFloat16, kInt16}, {2}));

  DeviceTensor result = plan.NewTensor({kFloat32, {flow.height(), flow.width()}});
  const pixels::MagnitudeTask task{.at = {flow.address, result.address},
                                   .runs = RunsOf(result),
                                   .flow = FormatOf(flow),
                                   .result = FormatOf(result),
                                   .unit = flow.spec.type == kInt16 ? 1.0F / 32 : 1};
  LaunchOver(plan, Kernel(plan.device(), "image_magnitude"), task, task.runs);
  return result;
}

}  // namespace ocula::engine
