#include "engine/ops/morphology/morphology.h"

#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/morphology/element.h"
#include "engine/ops/morphology/pass.h"

namespace ocula::engine {
namespace {

constexpr int kMaxIterations = 1000;
// Up to this many rows, a rectangle is quicker in one pass than as a row and then a column.
constexpr int kRowsInOnePass = 32;

absl::Status Check(const PlanBuilder& plan, const TensorSpec& image,
                   const MorphologyOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckImage(plan, "image", image,
                                   {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16,
                                    ElementType::kFloat32, ElementType::kFloat64},
                                   {1, 2, 3, 4}));
  OCULA_RETURN_IF_ERROR(CheckRange("options.iterations", options.iterations, 0, kMaxIterations));
  if (std::isnan(options.border_value))
    return Invalid("options.border_value is nan; it must be a number");
  if (options.border_value != 0 && options.border != Border::kConstant) {
    return Invalid("options.border_value is ", options.border_value,
                   "; it must be 0 unless options.border is constant");
  }
  return image.type == ElementType::kFloat64 ? RequireFloat64(plan, "a float64 image")
                                             : absl::OkStatus();
}

std::vector<Run> RectangleRuns(int top, int bottom, int left, int right) {
  std::vector<Run> runs;
  for (int y = top; y <= bottom; ++y) runs.push_back({y, left, right + 1});
  return runs;
}

// As in OpenCV, a rectangle's iterations fold into one larger rectangle.
std::vector<std::vector<Run>> FoldRectangle(const std::vector<Run>& runs, int iterations,
                                            const TensorSpec& image) {
  // With any border, twice the image's size already reaches every value that there is.
  const auto reach = [iterations](int offset, int64_t size) {
    return Narrow(std::clamp(int64_t{offset} * iterations, -2 * size, 2 * size));
  };
  const int top = reach(runs.front().y, image.rows());
  const int bottom = reach(runs.back().y, image.rows());
  const int left = reach(runs.front().left, image.columns());
  const int right = reach(runs.front().right - 1, image.columns());
  if (left == right || bottom - top < kRowsInOnePass)
    return {RectangleRuns(top, bottom, left, right)};
  return {RectangleRuns(0, 0, left, right), RectangleRuns(top, bottom, 0, 0)};
}

// The passes that make up one erosion or dilation, with all of its iterations.
std::vector<MorphologyPass> PassesFor(PlanBuilder& plan, const TensorSpec& image,
                                      const Element& element, const MorphologyOptions& options) {
  std::vector<MorphologyPass> passes;
  if (element.is_rectangle || options.iterations == 0) {
    for (const std::vector<Run>& runs : FoldRectangle(element.runs, options.iterations, image)) {
      passes.emplace_back(plan, image, runs, options);
    }
  } else {
    passes.assign(options.iterations, MorphologyPass(plan, image, element.runs, options));
  }
  return passes;
}

}  // namespace

absl::StatusOr<DeviceTensor> PlanMorphology(PlanBuilder& plan, const DeviceTensor& image,
                                            const MorphologyOptions& options) {
  OCULA_RETURN_IF_ERROR(Check(plan, image.spec, options));
  OCULA_ASSIGN_OR_RETURN(const Element element, ResolveElement(options.element));
  const std::vector<MorphologyPass> passes = PassesFor(plan, image.spec, element, options);
  const auto filter = [&](DeviceTensor source, Extreme extreme, const Combine& combine) {
    for (const MorphologyPass& pass : passes) {
      source = pass.Apply(plan, source, extreme, &pass == &passes.back() ? combine : Combine{});
    }
    return source;
  };
  const auto erode = [&](const DeviceTensor& source, const Combine& combine = {}) {
    return filter(source, Extreme::kMinimum, combine);
  };
  const auto dilate = [&](const DeviceTensor& source, const Combine& combine = {}) {
    return filter(source, Extreme::kMaximum, combine);
  };

  switch (options.operation) {
    case MorphologyOperation::kErode:
      return erode(image);
    case MorphologyOperation::kDilate:
      return dilate(image);
    case MorphologyOperation::kOpen:
      return dilate(erode(image));
    case MorphologyOperation::kClose:
      return erode(dilate(image));
    case MorphologyOperation::kGradient:
      return dilate(image, {Combine::kResultMinusOther, erode(image).address});
    case MorphologyOperation::kTopHat:
      return dilate(erode(image), {Combine::kOtherMinusResult, image.address});
    case MorphologyOperation::kBlackHat:
      return erode(dilate(image), {Combine::kResultMinusOther, image.address});
    case MorphologyOperation::kHitMiss:
      break;
  }
  return Invalid("options.operation is unknown");
}

}  // namespace ocula::engine
