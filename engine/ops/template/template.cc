#include "engine/ops/template/template.h"

#include "engine/core/checks.h"
#include "engine/ops/image/range.h"
#include "engine/ops/template/fft_grid.h"
#include "engine/ops/template/peaks.h"
#include "engine/ops/template/poses.h"
#include "engine/ops/template/scores.h"

namespace ocula::engine::templates {
namespace {

absl::Status CheckPixels(const PlanBuilder& plan, absl::string_view field,
                         const DeviceTensor& tensor) {
  return CheckImage(plan, field, tensor.spec, {ElementType::kUint8, ElementType::kFloat32},
                    {1, 2, 3, 4});
}

absl::Status CheckPattern(const DeviceTensor& pattern, const DeviceTensor& image, bool has_poses) {
  if (pattern.spec.type != image.spec.type || pattern.spec.channels() != image.spec.channels()) {
    return Invalid("template is ", pattern.spec.ToString(),
                   "; it must have the type and channels of image, which is ",
                   image.spec.ToString());
  }
  if (!has_poses && (pattern.width() > image.width() || pattern.height() > image.height())) {
    return Invalid("template is ", pattern.width(), "x", pattern.height(),
                   "; it must fit inside image, which is ", image.width(), "x", image.height());
  }
  if (std::max(pattern.width(), pattern.height()) > kMaxPatternSide) {
    return Invalid("template is ", pattern.width(), "x", pattern.height(), "; no side may pass ",
                   kMaxPatternSide);
  }
  return absl::OkStatus();
}

absl::Status CheckMask(const DeviceTensor& mask, const DeviceTensor& pattern) {
  if (mask.width() == pattern.width() && mask.height() == pattern.height() &&
      (mask.spec.channels() == 1 || mask.spec.channels() == pattern.spec.channels())) {
    return absl::OkStatus();
  }
  return Invalid("mask is ", mask.spec.ToString(), "; it must have the size of template, which is ",
                 pattern.spec.ToString(), ", and its channels or one");
}

absl::Status CheckInputs(const PlanBuilder& plan, const Inputs& inputs, bool has_poses) {
  OCULA_RETURN_IF_ERROR(CheckPixels(plan, "image", inputs.image));
  OCULA_RETURN_IF_ERROR(CheckPixels(plan, "template", inputs.pattern));
  OCULA_RETURN_IF_ERROR(CheckPattern(inputs.pattern, inputs.image, has_poses));
  if (inputs.mask) {
    OCULA_RETURN_IF_ERROR(CheckPixels(plan, "mask", *inputs.mask));
    OCULA_RETURN_IF_ERROR(CheckMask(*inputs.mask, inputs.pattern));
  }
  if (inputs.is_exact()) return absl::OkStatus();
  return RequireFloat64(plan, "matching a float32 template or mask");
}

absl::Status StatusOf(int fault) {
  switch (fault) {
    case kFlatPattern:
      return Invalid(
          "template is flat, so ccoeff_normed is undefined; give it some contrast (where the mask "
          "lets it through), or choose another options.method");
    case kPatternNotFinite:
      return Invalid(
          "template holds a NaN, an infinity or a no-data value; its pixels must be finite or "
          "masked out");
    case kEmptyMask:
      return Invalid("mask is all zero; it must let at least one pixel through");
    case kBadWeight:
      return Invalid("mask holds a negative number, a NaN or an infinity; its weights must be ",
                     "finite and at least 0");
    default:
      return absl::OkStatus();
  }
}

}  // namespace

absl::StatusOr<TemplateMatch> PlanTemplateMatch(PlanBuilder& plan, Inputs inputs,
                                                const TemplateOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckInputs(plan, inputs, HasPoses(options)));
  OCULA_RETURN_IF_ERROR(CheckRange("options.method", static_cast<int>(options.method),
                                   static_cast<int>(TemplateMethod::kSqdiff),
                                   static_cast<int>(TemplateMethod::kCcoeffNormed)));
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));

  // Transforms cope with smaller outliers, which then get their true scores. Under a mask they take
  // the pixels' squares.
  const std::vector<DeviceTensor> cleaned = image::PlanWithoutNoData(
      plan, {inputs.image, inputs.pattern}, {.gap = inputs.mask ? 12 : 20, .has_markers = false});
  inputs.image = cleaned[0];
  inputs.pattern = cleaned[1];
  const Method method = MethodOf(options.method);
  if (options.peaks && HasPoses(options)) return PlanPoses(plan, inputs, method, *options.peaks);
  const ScoreMap map = PlanScores(plan, inputs, method);
  if (!options.peaks) return TemplateMatch{map.scores, {}, {map.findings}};
  const FoundPeaks found = PlanPeaks(
      plan, map.scores, {inputs.pattern.width(), inputs.pattern.height()}, method, *options.peaks);
  return TemplateMatch{map.scores, found.best, {map.findings, found.total}};
}

absl::Status CheckFindings(std::span<const Tensor> for_host, const TemplateOptions& options,
                           std::vector<std::string>& warnings) {
  Findings findings{};
  for_host[0].CopyTo(&findings, 1);
  OCULA_RETURN_IF_ERROR(StatusOf(findings.fault));
  if (findings.doubts > findings.most_doubts) {
    warnings.push_back(absl::StrCat(
        findings.doubts,
        " scores may be inexact: their windows have almost no contrast beside the image's largest "
        "values, or overlap pixels that have no data. Replace outliers, or remove an offset."));
  }
  if (options.peaks) WarnOfLostPeaks(for_host[1], *options.peaks, warnings);
  return absl::OkStatus();
}

}  // namespace ocula::engine::templates
