// The steps that join operations.
#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "engine/core/checks.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/local_threshold.h"
#include "engine/ops/image/pointwise.h"
#include "engine/ops/image/resize.h"
#include "engine/ops/image/threshold.h"
#include "ocula/v1/image_steps.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

using engine::Arithmetic;
using engine::DeviceTensor;
using engine::PlanBuilder;
using Operands = std::span<const engine::Value>;

// The step that applies `plan` to the message's image.
template <typename Message, typename PlanImage, typename Options>
absl::StatusOr<engine::Step> StepOnImage(const Message& message, const Sources& sources,
                                         PlanImage plan, Options options) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  return engine::ImageStep(std::move(image), plan, std::move(options));
}

absl::StatusOr<engine::Values> AsValues(const absl::StatusOr<DeviceTensor>& result) {
  if (!result.ok()) return result.status();
  return engine::Values{*result};
}

absl::StatusOr<DeviceTensor> PlanCheckedGrey(PlanBuilder& plan, const DeviceTensor& image,
                                             ChannelOrder order) {
  OCULA_RETURN_IF_ERROR(engine::CheckImage(
      plan, "image", image.spec, {ElementType::kUint8, ElementType::kUint16, ElementType::kFloat32},
      {1, 3, 4}));
  return engine::PlanGrey(plan, image, order);
}

absl::StatusOr<engine::Step> ReadGrey(const v1::GreyStep& message, const Sources& sources) {
  ChannelOrder order = ChannelOrder::kBgr;
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.channel_order(), "channel_order", order));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  const auto plan_grey = [order](PlanBuilder& plan, Operands images) {
    absl::StatusOr<engine::Values> grey =
        AsValues(PlanCheckedGrey(plan, images[0].tensor(), order));
    if (grey.ok()) grey->front().reduction = images[0].reduction;
    return grey;
  };
  return engine::Step{{std::move(image)}, {{"image"}}, plan_grey};
}

absl::StatusOr<engine::Step> ReadConvert(const v1::ConvertStep& message, const Sources& sources) {
  engine::ConvertOptions options{.offset = message.offset()};
  if (message.has_scale()) options.scale = message.scale();
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.type(), "type", options.type));
  return StepOnImage(message, sources, engine::PlanConvert, options);
}

absl::StatusOr<engine::Step> ReadCrop(const v1::CropStep& message, const Sources& sources) {
  if (!message.has_region()) return Invalid("region is required");
  return StepOnImage(message, sources, engine::PlanCrop, wire::ReadRect(message.region()));
}

absl::StatusOr<engine::Step> ReadResize(const v1::ResizeStep& message, const Sources& sources) {
  if (!message.has_size() && !message.has_scale()) return Invalid("size or scale is required");
  engine::ResizeOptions options{message.scale()};
  if (message.has_size()) options.target = Size{message.size().width(), message.size().height()};
  OCULA_RETURN_IF_ERROR(
      wire::ReadEnum(message.interpolation(), "interpolation", options.interpolation));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  const auto plan_resize = [options](PlanBuilder& plan, Operands images) {
    engine::ResizeOptions rest = options;
    if (double* scale = std::get_if<double>(&rest.target)) *scale *= images[0].reduction;
    return AsValues(PlanResize(plan, images[0].tensor(), rest));
  };
  return engine::Step{{std::move(image)}, {{"image"}}, plan_resize};
}

template <Arithmetic kOperation>
absl::StatusOr<engine::Step> ReadArithmetic(const v1::ArithmeticStep& message,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  return engine::Step{
      {std::move(first), std::move(second)}, {{"image"}}, [](PlanBuilder& plan, Operands images) {
        return AsValues(PlanArithmetic(plan, images[0].tensor(), images[1].tensor(), kOperation));
      }};
}

absl::StatusOr<engine::Step> ReadMagnitude(const v1::MagnitudeStep& message,
                                           const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand flow, sources.Operand(message.flow(), "flow"));
  return engine::Step{{std::move(flow)}, {{"image"}}, [](PlanBuilder& plan, Operands flows) {
                        return AsValues(PlanMagnitude(plan, flows[0].tensor()));
                      }};
}

absl::StatusOr<engine::Step> ReadThreshold(const v1::ThresholdStep& message,
                                           const Sources& sources) {
  if (!message.has_level() && !message.otsu())
    return Invalid("level is required, unless otsu is true");
  const bool invert = message.invert();
  if (message.has_level()) {
    const auto plan_mask = [invert](PlanBuilder& plan, const DeviceTensor& image, double level) {
      return PlanThreshold(plan, image, level, invert);
    };
    return StepOnImage(message, sources, plan_mask, message.level());
  }
  const auto plan_otsu = [invert](PlanBuilder& plan,
                                  Operands images) -> absl::StatusOr<engine::Values> {
    OCULA_ASSIGN_OR_RETURN(const engine::OtsuResult result,
                           PlanOtsu(plan, images[0].tensor(), invert));
    return engine::Values{result.mask, result.level};
  };
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  return engine::Step{{std::move(image)}, {{"image"}, {"level"}}, plan_otsu};
}

absl::StatusOr<engine::Step> ReadLocalThreshold(const v1::LocalThresholdStep& message,
                                                const Sources& sources) {
  engine::LocalThresholdOptions options{.invert = message.invert()};
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.method(), "method", options.method));
  if (message.has_window()) options.window = message.window();
  if (message.has_offset()) options.offset = message.offset();
  if (message.has_k()) options.k = message.k();
  if (message.has_range()) options.range = message.range();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  return engine::LocalThresholdStep(std::move(image), options);
}

}  // namespace

std::vector<StepKind> ImageStepKinds() {
  return {{"grey", ReaderOf(ReadGrey)},
          {"convert", ReaderOf(ReadConvert)},
          {"crop", ReaderOf(ReadCrop)},
          {"resize", ReaderOf(ReadResize)},
          {"difference", ReaderOf(ReadArithmetic<Arithmetic::kDifference>)},
          {"absolute_difference", ReaderOf(ReadArithmetic<Arithmetic::kAbsoluteDifference>)},
          {"minimum", ReaderOf(ReadArithmetic<Arithmetic::kMinimum>)},
          {"maximum", ReaderOf(ReadArithmetic<Arithmetic::kMaximum>)},
          {"magnitude", ReaderOf(ReadMagnitude)},
          {"threshold", ReaderOf(ReadThreshold)},
          {"local_threshold", ReaderOf(ReadLocalThreshold)}};
}

}  // namespace ocula::server
