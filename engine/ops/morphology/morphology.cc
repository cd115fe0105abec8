#include "engine/ops/morphology/morphology.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/morphology/element.h"
#include "engine/ops/morphology/filter.h"

namespace ocula::engine::morphology {
namespace {

using enum Extreme;

absl::Status Check(const PlanBuilder& plan, const TensorSpec& image,
                   const MorphologyOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image,
                                   {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16,
                                    ElementType::kFloat32, ElementType::kFloat64},
                                   {1, 2, 3, 4}));
  if (options.operation == MorphologyOperation::kHitMiss &&
      (image.type != ElementType::kUint8 || image.channels() != 1)) {
    return Invalid("image is ", image.ToString(), "; hit-miss needs uint8 with one channel");
  }
  if (options.region) OCULA_RETURN_IF_ERROR(CheckRegion("options.region", *options.region, image));
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  if (options.border_value != 0 && options.border != Border::kConstant) {
    return Invalid("options.border_value is ", options.border_value,
                   "; it must be 0 unless options.border is constant");
  }
  return image.type == ElementType::kFloat64 ? RequireFloat64(plan, "a float64 image")
                                             : absl::OkStatus();
}

// The part of the image on which the result depends, and the region within it. That part can stand
// for the image: what the border gets wrong along its cut edges does not spread as far as the
// region.
struct Scope {
  ImageView source;
  Rect window;
};

Scope FindScope(const ImageView& image, const Rect& bounds, const MorphologyOptions& options) {
  const Rect whole = image.whole();
  const Rect region = options.region.value_or(whole);
  // An operation has up to two filters in a row, and a mirrored border turns an element round.
  const int times = options.isolated ? 0 : 2 * options.iterations;
  const int radius_x = times * std::max(-bounds.x, bounds.x + bounds.width - 1);
  const int radius_y = times * std::max(-bounds.y, bounds.y + bounds.height - 1);
  const int left = std::max(region.x - radius_x, 0);
  const int top = std::max(region.y - radius_y, 0);
  const int right = std::min(region.x + region.width + radius_x, whole.width);
  const int bottom = std::min(region.y + region.height + radius_y, whole.height);
  return {image.Crop({left, top, right - left, bottom - top}),
          {region.x - left, region.y - top, region.width, region.height}};
}

// Eroding the complement gives the complement of the dilation, if the border is complemented too.
absl::StatusOr<DeviceTensor> PlanHitMiss(PlanBuilder& plan, const Scope& scope,
                                         const MorphologyOptions& options) {
  OCULA_ASSIGN_OR_RETURN(const HitMissElement element, ResolveHitMissElement(options.element));
  const auto apply = [&](const Element& half, double border_value, const PassOutput& output) {
    return Filter(plan, scope.source.spec, half, options.iterations, {options.border, border_value})
        .Apply(scope.source, output);
  };
  PassOutput misses = {scope.window, kMaximum, kStoreComplement};
  if (!element.foreground.runs.empty()) {
    DeviceTensor hits = apply(element.foreground, options.border_value, {scope.window, kMinimum});
    if (element.background.runs.empty()) return hits;
    misses.store = kStoreOtherAndComplement;
    misses.other = ImageView(hits);
  }
  return apply(element.background, 255 - std::nearbyint(options.border_value), misses);
}

}  // namespace

absl::StatusOr<DeviceTensor> PlanMorphology(PlanBuilder& plan, const DeviceTensor& image,
                                            const MorphologyOptions& options) {
  OCULA_RETURN_IF_ERROR(Check(plan, image.spec, options));
  OCULA_ASSIGN_OR_RETURN(const Element element, ResolveElement(options.element));
  const Scope scope = FindScope(ImageView(image), BoundsOf(element.runs), options);
  if (options.operation == MorphologyOperation::kHitMiss) return PlanHitMiss(plan, scope, options);

  const auto& [source, window] = scope;
  const Filter filter(plan, source.spec, element, options.iterations,
                      {options.border, options.border_value});
  const auto eroded = [&] {
    return ImageView(filter.Apply(scope.source, {scope.source.whole(), kMinimum}));
  };
  const auto dilated = [&] {
    return ImageView(filter.Apply(scope.source, {scope.source.whole(), kMaximum}));
  };
  switch (options.operation) {
    case MorphologyOperation::kErode:
      return filter.Apply(source, {window, kMinimum});
    case MorphologyOperation::kDilate:
      return filter.Apply(source, {window, kMaximum});
    case MorphologyOperation::kOpen:
      return filter.Apply(eroded(), {window, kMaximum});
    case MorphologyOperation::kClose:
      return filter.Apply(dilated(), {window, kMinimum});
    case MorphologyOperation::kGradient:
      return filter.Apply(source, {window, kMaximum, kStoreResultMinusOther,
                                   ImageView(filter.Apply(source, {window, kMinimum}))});
    case MorphologyOperation::kTopHat:
      return filter.Apply(eroded(),
                          {window, kMaximum, kStoreOtherMinusResult, source.Crop(window)});
    case MorphologyOperation::kBlackHat:
      return filter.Apply(dilated(),
                          {window, kMinimum, kStoreResultMinusOther, source.Crop(window)});
    default:
      return Invalid("options.operation is unknown");
  }
}

}  // namespace ocula::engine::morphology
