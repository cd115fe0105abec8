#include "engine/ops/features/step.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/image/range.h"
#include "engine/ops/image/resize.h"
#include "engine/ops/orb/orb.h"
#include "engine/ops/sift/sift.h"

namespace ocula::engine::features {
namespace {

using image::Grid;
using image::RowFormat;
#include "kernels/features/levels.inc"

constexpr int64_t kMaxGivenKeypoints = 10'000'000;
constexpr float kMaxCoordinate = 1e6;

absl::Status CheckGiven(const Tensor& keypoints) {
  OCULA_RETURN_IF_ERROR(CheckKeypoints("keypoints", keypoints));
  OCULA_RETURN_IF_ERROR(
      CheckRange("the number of keypoints", keypoints.spec().rows(), 0, kMaxGivenKeypoints));
  const std::vector<float> values = keypoints.ToVector<float>();
  for (size_t i = 0; i < values.size(); i += kKeypointColumns) {
    const float size = values[i + 2], angle = values[i + 3], octave = values[i + 5];
    if (size > 0 && size <= kMaxCoordinate && std::abs(angle) <= kMaxCoordinate &&
        std::abs(octave) <= 0x1p24F)
      continue;
    return Invalid("keypoints[", i / kKeypointColumns, "] has size ", size, ", angle ", angle,
                   " and octave ", octave,
                   "; its size must be above 0, and all three numbers of the usual magnitudes");
  }
  return absl::OkStatus();
}

absl::Status CheckRequest(const PlanBuilder& plan, const Request& request) {
  using enum ElementType;
  const TensorSpec& image = request.image.spec;
  OCULA_RETURN_IF_ERROR(
      image.type == kInt16 && image.channels() == 1
          ? CheckVideoFrame(plan, request.field, image, {kInt16})
          : CheckVideoFrame(plan, request.field, image, {kUint8, kUint16, kFloat32}));
  if (!request.mask) return absl::OkStatus();
  if (request.keypoints)
    return Invalid("mask and keypoints are both set; a mask only limits where keypoints are found");
  const TensorSpec& mask = request.mask.spec;
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "mask", mask, {kUint8}, {1}));
  if (mask.rows() == image.rows() && mask.columns() == image.columns()) return absl::OkStatus();
  return Invalid("mask is ", mask.columns(), "x", mask.rows(), "; it must have the size of ",
                 request.field, ", which is ", image.columns(), "x", image.rows());
}

absl::StatusOr<DeviceTensor> WithinSide(PlanBuilder& plan, const DeviceTensor& grey,
                                        std::optional<int> max_side) {
  const double longer = std::max(grey.width(), grey.height());
  if (!max_side || longer <= *max_side) return grey;
  const auto shrunk = [&](int side) {
    return std::max(Narrow(std::lround(side / longer * *max_side)), 1);
  };
  return image::PlanResize(
      plan, grey, {Size{shrunk(grey.width()), shrunk(grey.height())}, image::Interpolation::kArea});
}

Framing FramingOf(const DeviceTensor& original, const DeviceTensor& copy, const Value& mask) {
  const float across = static_cast<float>(original.width()) / static_cast<float>(copy.width());
  const float down = static_cast<float>(original.height()) / static_cast<float>(copy.height());
  return {across,
          down,
          (across - 1) / 2,
          (down - 1) / 2,
          original.width(),
          original.height(),
          mask ? mask.tensor().pitch() : 0};
}

DeviceTensor PlanLevels(PlanBuilder& plan, const DeviceTensor& grey, ElementType type,
                        const ScaledValues& scale) {
  DeviceTensor levels = plan.NewTensor({type, {grey.height(), grey.width()}});
  const LevelsTask task{
      .at = {grey.address, levels.address, scale.chosen ? scale.chosen->address : Address()},
      .runs = image::RunsOf(levels),
      .image = image::FormatOf(grey),
      .levels = image::FormatOf(levels),
      .scale = static_cast<float>(scale.scale.value)};
  image::LaunchOver(plan,
                    {image::ProgramOf(plan.device(), {"features/levels.inc", "features/levels.cl"}),
                     "features_levels"},
                    task, task.runs);
  return levels;
}

std::string KeyOf(const FeatureOptions& options) {
  const auto& [method, most, side, scale, order, root, layers, contrast, edge, sigma, upscale,
               factor, levels, border, fast, score] = options;
  return absl::StrFormat("features %d %d %d %a %d %d %d %a %a %a %d %a %d %d %d %d", method,
                         most.value_or(0), side.value_or(0), scale.value_or(0), order, root, layers,
                         contrast, edge, sigma, upscale, factor, levels, border, fast, score);
}

}  // namespace

absl::Status CheckOptions(const FeatureOptions& options, absl::string_view path) {
  OCULA_RETURN_IF_ERROR(CheckRanges(options, path));
  const bool is_orb = options.method == FeatureMethod::kOrb;
  const auto is_set = [&options](auto FeatureOptions::* member) {
    return options.*member != FeatureOptions{}.*member;
  };
  using Flags = std::vector<std::pair<const char*, bool>>;
  const Flags of_sift = {{"root", options.root},
                         {"octave_layers", is_set(&FeatureOptions::octave_layers)},
                         {"contrast_threshold", is_set(&FeatureOptions::contrast_threshold)},
                         {"edge_threshold", is_set(&FeatureOptions::edge_threshold)},
                         {"sigma", is_set(&FeatureOptions::sigma)},
                         {"upscale", is_set(&FeatureOptions::upscale)}};
  const Flags of_orb = {{"scale_factor", is_set(&FeatureOptions::scale_factor)},
                        {"levels", is_set(&FeatureOptions::levels)},
                        {"border", is_set(&FeatureOptions::border)},
                        {"fast_threshold", is_set(&FeatureOptions::fast_threshold)},
                        {"score", is_set(&FeatureOptions::score)}};
  for (const auto& [name, is_given] : is_orb ? of_sift : of_orb) {
    if (is_given)
      return Invalid(path, name, " is set, but it is only for ", is_orb ? "SIFT" : "ORB");
  }
  return absl::OkStatus();
}

absl::Status CheckKeypoints(absl::string_view field, const Tensor& keypoints) {
  const TensorSpec& spec = keypoints.spec();
  if (spec != TensorSpec{ElementType::kFloat32, {spec.rows(), kKeypointColumns}})
    return Invalid(field, " is ", spec.ToString(), "; it must be float32 [count, ",
                   kKeypointColumns, "]");
  const std::vector<float> values = keypoints.ToVector<float>();
  for (size_t i = 0; i < values.size(); i += kKeypointColumns) {
    if (std::abs(values[i]) <= kMaxCoordinate && std::abs(values[i + 1]) <= kMaxCoordinate)
      continue;
    return Invalid(field, "[", i / kKeypointColumns, "] is at (", values[i], ", ", values[i + 1],
                   "); each must be a number within a million of zero");
  }
  return absl::OkStatus();
}

absl::StatusOr<ScaledValues> PlanFeatures(PlanBuilder& plan, const Request& request,
                                          const FeatureOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckRequest(plan, request));
  const bool is_orb = options.method == FeatureMethod::kOrb;
  const DeviceTensor& original = request.image.tensor();
  const DeviceTensor grey = original.spec.channels() == 1
                                ? original
                                : grey::PlanGrey(plan, original, options.channel_order);

  ScaledValues planned{
      .scale = {.option = "intensity_scale", .value = options.intensity_scale.value_or(1)}};
  const bool is_bytes = grey.spec.type == ElementType::kUint8;
  if (!options.intensity_scale &&
      !(is_bytes && request.image.host && image::IsPlainlyNoMask(*request.image.host))) {
    const DeviceTensor range = image::PlanRanges(plan, {grey})[0];
    planned.chosen = image::PlanScale(plan, image::ScalePurpose::kFeatures, grey.spec.type, range,
                                      range, request.earlier);
  }
  // Before any resizing, which would spread what is not a number, and round a mask away.
  const bool needs_levels = planned.chosen || planned.scale.value != 1 || !is_bytes;
  const ElementType type = is_orb || is_bytes ? ElementType::kUint8 : ElementType::kFloat32;
  Subject subject{.mask = request.mask.if_present(), .keypoints = request.keypoints};
  OCULA_ASSIGN_OR_RETURN(
      subject.image, WithinSide(plan, needs_levels ? PlanLevels(plan, grey, type, planned) : grey,
                                options.max_side));
  subject.framing = FramingOf(original, subject.image, request.mask);

  Described found;
  if (request.keypoints && request.keypoints->empty()) {
    found = {plan.Upload(*request.keypoints),
             plan.NewTensor({ElementType::kUint8, {0, is_orb ? orb::kLength : sift::kLength}})};
  } else {
    found = is_orb ? orb::PlanOrb(plan, subject, options) : sift::PlanSift(plan, subject, options);
  }
  planned.values = {
      found.keypoints, found.descriptors,
      plan.Upload(*Tensor::FromVector({2}, std::vector{original.width(), original.height()}))};
  return planned;
}

absl::StatusOr<ScaledValues> PlanFeaturesOnce(PlanBuilder& plan, const std::string& field,
                                              const Value& image, const FeatureOptions& options) {
  return RememberValues(plan, image.origin.Then(KeyOf(options)),
                        [&] { return PlanFeatures(plan, {field, image}, options); });
}

absl::StatusOr<Step> FeaturesStep(Operand image, Operand mask, std::optional<Tensor> keypoints,
                                  const FeatureOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckOptions(options, "options."));
  if (keypoints) OCULA_RETURN_IF_ERROR(CheckGiven(*keypoints));
  const auto plan = [options, field = image.field, given = std::move(keypoints)](
                        PlanBuilder& builder, Operands values,
                        const std::optional<Scale>& earlier) {
    return PlanFeatures(builder, {field, values[0], values[1], given, earlier}, options);
  };
  return Step{.operands = {std::move(image), std::move(mask)},
              .results = {{"keypoints"}, {"descriptors"}, {"size"}},
              .plan_scaled = plan};
}

}  // namespace ocula::engine::features
