#include "engine/ops/flow/farneback.h"

#include <algorithm>
#include <cstring>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/flow/geometry.h"
#include "engine/ops/flow/pyramid.h"
#include "engine/ops/flow/refine.h"

namespace ocula::engine {
namespace {

// Positions are floats, and products of two sides are 32 bits.
constexpr int kMaxSide = 65535;

// An ordinary frame is found out within a few pixels.
bool IsFaint(const Tensor& frame) {
  if (frame.type() != ElementType::kFloat32) return false;
  const int64_t row_elements = frame.spec().row_elements();
  for (int64_t y = 0; y < frame.spec().rows(); ++y) {
    for (int64_t i = 0; i < row_elements; ++i) {
      float value = 0;
      std::memcpy(&value, frame.row(y) + i * sizeof value, sizeof value);
      if (value < 0 || value > 1) return false;
    }
  }
  return true;
}

}  // namespace

absl::Status CheckFlowOptions(const FlowOptions& options) {
  if (const bool inside = options.pyr_scale > 0 && options.pyr_scale < 1; !inside) {
    return Invalid("options.pyr_scale is ", options.pyr_scale, "; it must be above 0 and below 1");
  }
  if (options.fast_pyramids && options.pyr_scale != 0.5) {
    return Invalid("options.pyr_scale is ", options.pyr_scale,
                   "; with options.fast_pyramids it must be 0.5");
  }
  if (options.levels < 0)
    return Invalid("options.levels is ", options.levels, "; it must be 0 or more");
  OCULA_RETURN_IF_ERROR(
      CheckRange("options.win_size", options.win_size, 1, 2 * kMaxWindowRadius + 1));
  OCULA_RETURN_IF_ERROR(CheckRange("options.iterations", options.iterations, 0, 100));
  OCULA_RETURN_IF_ERROR(CheckRange("options.poly_n", options.poly_n, 1, 9));
  if (options.poly_sigma != 0) {
    OCULA_RETURN_IF_ERROR(CheckRange("options.poly_sigma", options.poly_sigma, 0.1, 100));
  }
  return CheckRange("options.intensity_scale", options.intensity_scale, 1e-9, 1e9);
}

absl::Status CheckFlowFrame(const PlanBuilder& plan, absl::string_view field,
                            const TensorSpec& frame, const FlowOptions& options) {
  OCULA_RETURN_IF_ERROR(
      CheckImage(plan, field, frame,
                 {ElementType::kUint8, ElementType::kUint16, ElementType::kFloat32}, {1, 3, 4}));
  if (std::max(frame.rows(), frame.columns()) > kMaxSide) {
    return Invalid(field, " is ", frame.columns(), "x", frame.rows(), "; no side may pass ",
                   kMaxSide);
  }
  const Size size = {Narrow(frame.columns()), Narrow(frame.rows())};
  if (std::ssize(PyramidLayers(size, options)) > kMaxFlowLevels + 1) {
    return Invalid("options.levels is ", options.levels, "; with options.pyr_scale ",
                   options.pyr_scale, " and this frame size it must be at most ", kMaxFlowLevels);
  }
  return absl::OkStatus();
}

void WarnOfFaintFrames(PlanBuilder& plan, const std::vector<Tensor>& frames,
                       const FlowOptions& options) {
  if (options.intensity_scale == 1 && std::ranges::all_of(frames, IsFaint)) {
    plan.Warn(
        "the frames lie within 0 to 1, so the flow is nearly zero, as it is in OpenCV; "
        "set intensity_scale to 255");
  }
}

absl::StatusOr<DeviceTensor> PlanFarneback(PlanBuilder& plan, const DeviceTensor& first,
                                           const DeviceTensor& second,
                                           const std::optional<DeviceTensor>& initial_flow,
                                           const FlowOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckFlowOptions(options));
  OCULA_RETURN_IF_ERROR(CheckFlowFrame(plan, "first", first.spec, options));
  OCULA_RETURN_IF_ERROR(CheckFlowFrame(plan, "second", second.spec, options));
  const Size size = {first.width(), first.height()};
  if (size != Size{second.width(), second.height()}) {
    return Invalid("first is ", size.width, "x", size.height, " and second is ", second.width(),
                   "x", second.height(), "; they must be the same size");
  }
  if (first.spec.type != second.spec.type) {
    return Invalid("first is ", NameOf(first.spec.type), " and second is ",
                   NameOf(second.spec.type), "; they must be the same type");
  }
  const TensorSpec flow{ElementType::kFloat32, {size.height, size.width, 2}};
  if (initial_flow && initial_flow->spec != flow) {
    return Invalid("initial_flow is ", initial_flow->spec.ToString(), "; it must be ",
                   flow.ToString());
  }
  const std::vector<Expansion> expansions = PlanExpansions(plan, {first, second}, options);
  return PlanRefinement(plan, size, expansions[0], expansions[1], initial_flow, options, false)
      .flow;
}

}  // namespace ocula::engine
