#include "engine/ops/image/resize.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/image/weighted_sums.h"

namespace ocula::engine::image {
namespace {

// On a GPU, one work-item adds up all that its pixel covers. Past this many, the axes take a launch
// each, which gives the same sums.
constexpr double kMostCoveredPixels = 256;

struct Axis {
  int source = 0;
  int result = 0;
  double scale = 1;

  // Source pixels to each of the result's.
  double step() const { return 1 / scale; }
  int Clamp(double at) const { return static_cast<int>(std::clamp(at, 0.0, source - 1.0)); }
  bool HasWholeStep() const {
    return std::abs(step() - std::round(step())) < std::numeric_limits<double>::epsilon();
  }
};

Taps NearestTaps(const Axis& axis, int at) {
  const int pixel = axis.Clamp(at * axis.step());
  return {pixel, pixel, 1};
}

Taps Blend(const Axis& axis, double before, float fraction) {
  return {axis.Clamp(before), axis.Clamp(before + 1), 1 - fraction, 0, fraction};
}

Taps LinearTaps(const Axis& axis, int at) {
  const auto centre = static_cast<float>((at + 0.5) * axis.step() - 0.5);
  return Blend(axis, std::floor(centre), centre - std::floor(centre));
}

// The pixel under the new one's start, and the next for as much as the new one reaches into it.
Taps GrowingAreaTaps(const Axis& axis, int at) {
  const double before = std::floor(at * axis.step());
  const auto overlap = static_cast<float>(at + 1 - (before + 1) * axis.scale);
  return Blend(axis, before, overlap <= 0 ? 0 : overlap - std::floor(overlap));
}

// Each pixel by the share of the new one that it covers. Slivers do not count.
Taps AreaTaps(const Axis& axis, int at) {
  constexpr double kSliver = 1e-3;
  const double begin = at * axis.step();
  const double end = std::min<double>(begin + axis.step(), axis.source);
  const double length = std::min(axis.step(), axis.source - begin);
  const auto share = [&](int pixel) {
    return static_cast<float>((std::min(end, pixel + 1.0) - std::max<double>(begin, pixel)) /
                              length);
  };
  const int first = axis.Clamp(begin + kSliver);
  const int last = std::max(axis.Clamp(end - kSliver), first);
  return {first, last, share(first), static_cast<float>(1 / length),
          last > first ? share(last) : 0};
}

// Plain sums, which are exact for integers. A box that the edge cuts short is made up to the rest.
Taps BoxTaps(const Axis& axis, int at) {
  const auto side = static_cast<int>(std::round(axis.step()));
  const int first = at * side;
  const int count = std::min(side, axis.source - first);
  const float weight = static_cast<float>(side) / static_cast<float>(count);
  return {first, first + count - 1, weight, weight, count > 1 ? weight : 0};
}

// OpenCV's arithmetic for some interpolation, type and scales.
struct Method {
  Taps (*taps)(const Axis&, int) = NearestTaps;
  ResizeRounding rounding = {.scale = 1};
};

Method MethodFor(const TensorSpec& image, Interpolation interpolation, const Axis& across,
                 const Axis& down) {
  if (interpolation == Interpolation::kNearest) return {};
  const bool halves = across.step() == 2 && down.step() == 2;
  const ResizeRounding blended = {.is_fixed_point = image.type == ElementType::kUint8 ? 1 : 0,
                                  .scale = 1};
  if (interpolation == Interpolation::kLinear && !halves) return {LinearTaps, blended};
  if (across.scale > 1 || down.scale > 1) return {GrowingAreaTaps, blended};
  if (!across.HasWholeStep() || !down.HasWholeStep()) return {AreaTaps};
  const bool rounds_ties_up = halves && !IsFloat(image.type) && image.channels() != 2;
  return {BoxTaps,
          {.scale = 1 / static_cast<float>(std::round(across.step() * down.step())),
           .halved_elements = rounds_ties_up ? Narrow(across.source / 2 * image.channels()) : 0}};
}

std::vector<Taps> ListTaps(const Method& method, const Axis& axis) {
  std::vector<Taps> list(axis.result);
  for (int at = 0; at < axis.result; ++at) {
    Taps& taps = list[at] = method.taps(axis, at);
    if (method.rounding.is_fixed_point == 0) continue;
    for (float* weight : {&taps.first_weight, &taps.last_weight})
      *weight = std::rint(*weight * float{kFixedPointOne});
  }
  return list;
}

std::vector<Taps> UnchangedTaps(int length) { return ListTaps({}, {length, length}); }

// Along a row, though not down a column, OpenCV takes an edge pixel whole instead of blending it
// with itself, which rounds differently.
std::vector<Taps> WithWholeEdges(std::vector<Taps> list, const Method& method) {
  const float whole = method.rounding.is_fixed_point != 0 ? float{kFixedPointOne} : 1;
  for (Taps& taps : list) {
    if (taps.first == taps.last && taps.last_weight != 0) taps = {taps.first, taps.first, whole};
  }
  return list;
}

absl::StatusOr<std::pair<Axis, Axis>> AxesFor(const DeviceTensor& image,
                                              const std::variant<Size, double>& target) {
  const auto axis = [](int source, int result) {
    return Axis{source, result, static_cast<double>(result) / source};
  };
  if (const Size* size = std::get_if<Size>(&target)) {
    return std::pair(axis(image.width(), size->width), axis(image.height(), size->height));
  }
  const double scale = std::get<double>(target);
  const double width = std::rint(image.width() * scale);
  const double height = std::rint(image.height() * scale);
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxFrameSide) {
    return Invalid("scale is ", scale, ", which makes the image ", width, "x", height,
                   "; each side must be from 1 to ", kMaxFrameSide);
  }
  const double used = width == image.width() && height == image.height() ? 1 : scale;
  return std::pair(Axis{image.width(), static_cast<int>(width), used},
                   Axis{image.height(), static_cast<int>(height), used});
}

}  // namespace

absl::StatusOr<DeviceTensor> PlanResize(PlanBuilder& plan, const DeviceTensor& image,
                                        const ResizeOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckRange("image's width", image.width(), 1, kMaxFrameSide));
  OCULA_RETURN_IF_ERROR(CheckRange("image's height", image.height(), 1, kMaxFrameSide));
  OCULA_ASSIGN_OR_RETURN(const auto axes, AxesFor(image, options.target));
  const auto& [across, down] = axes;
  const ElementType type = image.spec.type;
  OCULA_RETURN_IF_ERROR(CheckPixels(plan, "the result", {type, {down.result, across.result}}));

  const Method method = MethodFor(image.spec, options.interpolation, across, down);
  std::vector<Taps> columns = WithWholeEdges(ListTaps(method, across), method);
  std::vector<Taps> rows = ListTaps(method, down);
  const bool averages = method.taps == AreaTaps || method.taps == BoxTaps;
  if (plan.device().kernels == DeviceKind::kCpu || !averages ||
      across.step() * down.step() <= kMostCoveredPixels)
    return PlanWeightedSums(plan, image, type, method.rounding, std::move(columns),
                            std::move(rows));
  const DeviceTensor narrow = PlanWeightedSums(plan, image, ElementType::kFloat32, {.scale = 1},
                                               std::move(columns), UnchangedTaps(down.source));
  return PlanWeightedSums(plan, narrow, type, method.rounding, UnchangedTaps(across.result),
                          std::move(rows));
}

absl::StatusOr<Step> ResizeStep(Operand image, const ResizeOptions& options) {
  return ImageStep({std::move(image)}, [options](PlanBuilder& plan, Operands images) {
    ResizeOptions rest = options;
    if (double* scale = std::get_if<double>(&rest.target)) *scale *= images[0].reduction;
    return PlanResize(plan, images[0].tensor(), rest);
  });
}

}  // namespace ocula::engine::image
