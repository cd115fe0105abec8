// The steps that join operations, from their declarations.
#include <cmath>

#include "common/option_ranges.h"
#include "common/wire/enum.h"
#include "common/wire/geometry.h"
#include "engine/core/checks.h"
#include "engine/ops/components/steps.h"
#include "engine/ops/filter/steps.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/steps.h"
#include "engine/ops/warp/steps.h"
#include "ocula/v1/pipeline.pb.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

using engine::Operands;
using engine::PlanBuilder;
using wire::FromWire;
using wire::ReadEnum;

// generated: step_readers

absl::StatusOr<engine::Step> ReadGrey(const v1::GreyStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::GreyOptions options;
  OCULA_RETURN_IF_ERROR(
      ReadEnum(message.channel_order(), reading.Name("channel_order"), options.channel_order));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::GreyStep(std::move(image), options));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "image", values[0].spec,
                   {ElementType::kUint8, ElementType::kUint16, ElementType::kFloat32}, {1, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadConvert(const v1::ConvertStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::ConvertOptions options;
  OCULA_RETURN_IF_ERROR(ReadEnum(message.type(), reading.Name("type"), options.type));
  if (message.has_scale()) options.scale = message.scale();
  options.offset = message.offset();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::ConvertStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kInt8, ElementType::kUint16, ElementType::kInt16,
         ElementType::kInt32, ElementType::kFloat16, ElementType::kFloat32, ElementType::kFloat64},
        {1, 2, 3, 4}));
    if (options.type)
      OCULA_RETURN_IF_ERROR(CheckField(
          "", "type", *options.type,
          "one of uint8, int8, uint16, int16, int32, float16, float32, float64",
          [](ElementType value) {
            return IsOneOf(value, {ElementType::kUint8, ElementType::kInt8, ElementType::kUint16,
                                   ElementType::kInt16, ElementType::kInt32, ElementType::kFloat16,
                                   ElementType::kFloat32, ElementType::kFloat64});
          }));
    OCULA_RETURN_IF_ERROR(CheckField("", "scale", options.scale, "finite",
                                     [](double value) { return std::isfinite(value); }));
    OCULA_RETURN_IF_ERROR(CheckField("", "offset", options.offset, "finite",
                                     [](double value) { return std::isfinite(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadCrop(const v1::CropStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::CropOptions options;
  if (!message.has_region()) return Invalid(reading.Name("region"), " is required");
  if (message.has_region()) options.region = FromWire(message.region());
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::CropStep(std::move(image), options));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "image", values[0].spec, {values[0].spec.type}, {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadResize(const v1::ResizeStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::ResizeOptions options;
  if (!message.has_size() && !message.has_scale())
    return Invalid(reading.Name("size or scale"), " is required");
  if (message.has_size()) options.target.emplace<Size>() = FromWire(message.size());
  if (message.has_scale()) options.target.emplace<double>() = message.scale();
  OCULA_RETURN_IF_ERROR(
      ReadEnum(message.interpolation(), reading.Name("interpolation"), options.interpolation));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::ResizeStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    if (const auto* chosen = std::get_if<Size>(&options.target))
      OCULA_RETURN_IF_ERROR(CheckField("", "size", *chosen, "from 1 to 65535",
                                       [](int value) { return value >= 1 && value <= 65535; }));
    if (const auto* chosen = std::get_if<double>(&options.target))
      OCULA_RETURN_IF_ERROR(CheckField("", "scale", *chosen, "finite",
                                       [](double value) { return std::isfinite(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadDifference(const v1::ArithmeticStep& message,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::DifferenceStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "first", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "second", values[1].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadAbsoluteDifference(const v1::ArithmeticStep& message,
                                                    const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::AbsoluteDifferenceStep(
                                                std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "first", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "second", values[1].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadMinimum(const v1::ArithmeticStep& message,
                                         const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::MinimumStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "first", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "second", values[1].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadMaximum(const v1::ArithmeticStep& message,
                                         const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::MaximumStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "first", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "second", values[1].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadMagnitude(const v1::MagnitudeStep& message,
                                           const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand flow, sources.Operand(message.flow(), "flow"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::MagnitudeStep(std::move(flow)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "flow", values[0].spec,
                   {ElementType::kFloat32, ElementType::kFloat16, ElementType::kInt16}, {2}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadThreshold(const v1::ThresholdStep& message,
                                           const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::ThresholdOptions options;
  if (!message.has_level() && !message.has_otsu())
    return Invalid(reading.Name("level or otsu"), " is required");
  if (message.has_level()) options.method.emplace<double>() = message.level();
  if (message.has_otsu()) options.method.emplace<bool>() = message.otsu();
  options.invert = message.invert();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::ThresholdStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    if (const auto* chosen = std::get_if<double>(&options.method))
      OCULA_RETURN_IF_ERROR(CheckField("", "level", *chosen, "a number",
                                       [](double value) { return !std::isnan(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadLocalThreshold(const v1::LocalThresholdStep& message,
                                                const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::image::LocalThresholdOptions options;
  OCULA_RETURN_IF_ERROR(ReadEnum(message.method(), reading.Name("method"), options.method));
  if (message.has_window()) options.window = message.window();
  if (message.has_offset()) options.offset = message.offset();
  if (message.has_k()) options.k = message.k();
  if (message.has_range()) options.range = message.range();
  options.invert = message.invert();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::LocalThresholdStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1}));
    OCULA_RETURN_IF_ERROR(
        CheckField("", "window", options.window, "odd, from 3 to 2047",
                   [](int value) { return value >= 3 && value <= 2047 && value % 2 == 1; }));
    if (options.offset)
      OCULA_RETURN_IF_ERROR(CheckField("", "offset", *options.offset, "finite",
                                       [](double value) { return std::isfinite(value); }));
    if (options.k)
      OCULA_RETURN_IF_ERROR(CheckField("", "k", *options.k, "finite",
                                       [](double value) { return std::isfinite(value); }));
    if (options.range)
      OCULA_RETURN_IF_ERROR(
          CheckField("", "range", *options.range, "finite and above 0",
                     [](double value) { return value > 0 && std::isfinite(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadAddWeighted(const v1::AddWeightedStep& message,
                                             const Sources& sources) {
  engine::image::AddWeightedOptions options;
  if (message.has_alpha()) options.alpha = message.alpha();
  if (message.has_beta()) options.beta = message.beta();
  options.gamma = message.gamma();
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::AddWeightedStep(
                                                std::move(first), std::move(second), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "first", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "second", values[1].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckField("", "alpha", options.alpha, "finite",
                                     [](double value) { return std::isfinite(value); }));
    OCULA_RETURN_IF_ERROR(CheckField("", "beta", options.beta, "finite",
                                     [](double value) { return std::isfinite(value); }));
    OCULA_RETURN_IF_ERROR(CheckField("", "gamma", options.gamma, "finite",
                                     [](double value) { return std::isfinite(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadInRange(const v1::InRangeStep& message, const Sources& sources) {
  engine::image::InRangeOptions options;
  options.lower.assign(message.lower().begin(), message.lower().end());
  options.upper.assign(message.upper().begin(), message.upper().end());
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::InRangeStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckField("", "lower", options.lower, "a number",
                                     [](double value) { return !std::isnan(value); }));
    OCULA_RETURN_IF_ERROR(CheckField("", "upper", options.upper, "a number",
                                     [](double value) { return !std::isnan(value); }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadBitwiseAnd(const v1::BitwiseStep& message,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::BitwiseAndStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "first", values[0].spec, {values[0].spec.type}, {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "second", values[1].spec, {values[1].spec.type}, {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadBitwiseOr(const v1::BitwiseStep& message, const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::BitwiseOrStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "first", values[0].spec, {values[0].spec.type}, {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "second", values[1].spec, {values[1].spec.type}, {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadBitwiseXor(const v1::BitwiseStep& message,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand first, sources.Operand(message.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand second, sources.Operand(message.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::image::BitwiseXorStep(std::move(first), std::move(second)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "first", values[0].spec, {values[0].spec.type}, {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "second", values[1].spec, {values[1].spec.type}, {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadBitwiseNot(const v1::BitwiseNotStep& message,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::image::BitwiseNotStep(std::move(image)));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "image", values[0].spec, {values[0].spec.type}, {1, 2, 3, 4}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadGaussianBlur(const v1::GaussianBlurStep& message,
                                              const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::filter::GaussianBlurOptions options;
  if (message.has_size()) options.size = FromWire(message.size());
  options.sigma = message.sigma();
  options.sigma_y = message.sigma_y();
  OCULA_RETURN_IF_ERROR(ReadEnum(message.border(), reading.Name("border"), options.border));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::filter::GaussianBlurStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    if (options.size)
      OCULA_RETURN_IF_ERROR(CheckField(
          "", "size", *options.size, "odd, from 1 to 4095, or 0",
          [](int value) { return (value >= 1 && value <= 4095 && value % 2 == 1) || value == 0; }));
    OCULA_RETURN_IF_ERROR(CheckField("", "sigma", options.sigma, "from 0 to 500",
                                     [](double value) { return value >= 0 && value <= 500; }));
    OCULA_RETURN_IF_ERROR(CheckField("", "sigma_y", options.sigma_y, "from 0 to 500",
                                     [](double value) { return value >= 0 && value <= 500; }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadBoxBlur(const v1::BoxBlurStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::filter::BoxBlurOptions options;
  if (!message.has_size()) return Invalid(reading.Name("size"), " is required");
  if (message.has_size()) options.size = FromWire(message.size());
  OCULA_RETURN_IF_ERROR(ReadEnum(message.border(), reading.Name("border"), options.border));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step, engine::filter::BoxBlurStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckField("", "size", options.size, "from 1 to 2047",
                                     [](int value) { return value >= 1 && value <= 2047; }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadMedianBlur(const v1::MedianBlurStep& message,
                                            const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::filter::MedianBlurOptions options;
  if (!message.has_size()) return Invalid(reading.Name("size"), " is required");
  if (message.has_size()) options.size = message.size();
  OCULA_RETURN_IF_ERROR(ReadEnum(message.border(), reading.Name("border"), options.border));
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::filter::MedianBlurStep(std::move(image), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(
        CheckField("", "size", options.size, "odd, from 1 to 4095",
                   [](int value) { return value >= 1 && value <= 4095 && value % 2 == 1; }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadWarp(const v1::WarpStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::warp::WarpOptions options;
  if (message.has_size()) options.size = FromWire(message.size());
  options.inverse = message.inverse();
  OCULA_RETURN_IF_ERROR(
      ReadEnum(message.interpolation(), reading.Name("interpolation"), options.interpolation));
  OCULA_RETURN_IF_ERROR(ReadEnum(message.border(), reading.Name("border"), options.border));
  options.border_value.assign(message.border_value().begin(), message.border_value().end());
  options.coverage = message.coverage();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand matrix, sources.Operand(message.matrix(), "matrix"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::warp::WarpStep(std::move(image), std::move(matrix), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(
        CheckImage(plan, "matrix", values[1].spec,
                   {ElementType::kFloat32, ElementType::kFloat64, ElementType::kInt32}, {1}));
    if (options.size)
      OCULA_RETURN_IF_ERROR(CheckField("", "size", *options.size, "from 1 to 65535",
                                       [](int value) { return value >= 1 && value <= 65535; }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadRemap(const v1::RemapStep& message, const Sources& sources) {
  const wire::Reading reading = sources.Reading("");
  engine::warp::RemapOptions options;
  OCULA_RETURN_IF_ERROR(
      ReadEnum(message.interpolation(), reading.Name("interpolation"), options.interpolation));
  OCULA_RETURN_IF_ERROR(ReadEnum(message.border(), reading.Name("border"), options.border));
  options.border_value.assign(message.border_value().begin(), message.border_value().end());
  options.coverage = message.coverage();
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(message.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand map, sources.Operand(message.map(), "map"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand other_map,
                         sources.OperandIfSet(message.other_map(), "other_map"));
  OCULA_ASSIGN_OR_RETURN(
      engine::Step step,
      engine::warp::RemapStep(std::move(image), std::move(map), std::move(other_map), options));
  step.check = [](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "image", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1, 2, 3, 4}));
    OCULA_RETURN_IF_ERROR(CheckImage(plan, "map", values[1].spec,
                                     {ElementType::kFloat32, ElementType::kInt16}, {1, 2}));
    if (values[2])
      OCULA_RETURN_IF_ERROR(CheckImage(plan, "other_map", values[2].spec,
                                       {ElementType::kFloat32, ElementType::kUint16}, {1}));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadClearBorder(const v1::ClearBorderStep& message,
                                             const Sources& sources) {
  engine::components::ClearBorderOptions options;
  if (message.has_connectivity()) options.connectivity = message.connectivity();
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.Operand(message.mask(), "mask"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::components::ClearBorderStep(std::move(mask), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "mask", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1}));
    OCULA_RETURN_IF_ERROR(CheckField("", "connectivity", options.connectivity, "4 or 8",
                                     [](int value) { return (value == 4) || value == 8; }));
    return absl::OkStatus();
  };
  return step;
}

absl::StatusOr<engine::Step> ReadFillHoles(const v1::FillHolesStep& message,
                                           const Sources& sources) {
  engine::components::FillHolesOptions options;
  if (message.has_max_area()) options.max_area = message.max_area();
  if (message.has_connectivity()) options.connectivity = message.connectivity();
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.Operand(message.mask(), "mask"));
  OCULA_ASSIGN_OR_RETURN(engine::Step step,
                         engine::components::FillHolesStep(std::move(mask), options));
  step.check = [options](const PlanBuilder& plan, Operands values) {
    OCULA_RETURN_IF_ERROR(CheckImage(
        plan, "mask", values[0].spec,
        {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
        {1}));
    if (options.max_area)
      OCULA_RETURN_IF_ERROR(CheckField("", "max_area", *options.max_area, "at least 1",
                                       [](int value) { return value >= 1; }));
    OCULA_RETURN_IF_ERROR(CheckField("", "connectivity", options.connectivity, "4 or 8",
                                     [](int value) { return (value == 4) || value == 8; }));
    return absl::OkStatus();
  };
  return step;
}
// end generated

}  // namespace

void RegisterImageSteps(Registry& registry) {
  // generated: step_kinds
  registry.steps["grey"] = ReaderOf(ReadGrey);
  registry.steps["convert"] = ReaderOf(ReadConvert);
  registry.steps["crop"] = ReaderOf(ReadCrop);
  registry.steps["resize"] = ReaderOf(ReadResize);
  registry.steps["difference"] = ReaderOf(ReadDifference);
  registry.steps["absolute_difference"] = ReaderOf(ReadAbsoluteDifference);
  registry.steps["minimum"] = ReaderOf(ReadMinimum);
  registry.steps["maximum"] = ReaderOf(ReadMaximum);
  registry.steps["magnitude"] = ReaderOf(ReadMagnitude);
  registry.steps["threshold"] = ReaderOf(ReadThreshold);
  registry.steps["local_threshold"] = ReaderOf(ReadLocalThreshold);
  registry.steps["add_weighted"] = ReaderOf(ReadAddWeighted);
  registry.steps["in_range"] = ReaderOf(ReadInRange);
  registry.steps["bitwise_and"] = ReaderOf(ReadBitwiseAnd);
  registry.steps["bitwise_or"] = ReaderOf(ReadBitwiseOr);
  registry.steps["bitwise_xor"] = ReaderOf(ReadBitwiseXor);
  registry.steps["bitwise_not"] = ReaderOf(ReadBitwiseNot);
  registry.steps["gaussian_blur"] = ReaderOf(ReadGaussianBlur);
  registry.steps["box_blur"] = ReaderOf(ReadBoxBlur);
  registry.steps["median_blur"] = ReaderOf(ReadMedianBlur);
  registry.steps["warp"] = ReaderOf(ReadWarp);
  registry.steps["remap"] = ReaderOf(ReadRemap);
  registry.steps["clear_border"] = ReaderOf(ReadClearBorder);
  registry.steps["fill_holes"] = ReaderOf(ReadFillHoles);
  // end generated
  registry.AddChecks(engine::image::KnownAnswers());
  registry.AddChecks(engine::grey::KnownAnswers());
  registry.AddChecks(engine::filter::KnownAnswers());
  registry.AddChecks(engine::warp::KnownAnswers());
}

}  // namespace ocula::server
