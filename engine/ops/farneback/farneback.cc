#include "engine/ops/farneback/farneback.h"

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/farneback/geometry.h"
#include "engine/ops/farneback/pyramid.h"
#include "engine/ops/farneback/refine.h"

namespace ocula::engine::farneback {
namespace {

class Farneback final : public flow::FlowMethod {
 public:
  explicit Farneback(const FlowOptions& options) : options_(options) {}

  absl::Status CheckOptions(const FlowResultOptions& result) const override {
    if (result.cost) return Invalid("result.cost is for block matching; ask for result.confidence");
    if (result.confidence && options_.iterations == 0) {
      return Invalid("options.iterations is 0; result.confidence needs at least 1");
    }
    OCULA_RETURN_IF_ERROR(CheckRanges(options_, "options."));
    if (options_.fast_pyramids && options_.pyr_scale != 0.5) {
      return Invalid("options.pyr_scale is ", options_.pyr_scale,
                     "; with options.fast_pyramids it must be 0.5");
    }
    return absl::OkStatus();
  }

  absl::Status CheckFrame(const PlanBuilder& plan, absl::string_view field,
                          const TensorSpec& frame) const override {
    OCULA_RETURN_IF_ERROR(CheckVideoFrame(
        plan, field, frame, {ElementType::kUint8, ElementType::kUint16, ElementType::kFloat32}));
    const Size size = {Narrow(frame.columns()), Narrow(frame.rows())};
    if (std::ssize(PyramidLayers(size, options_)) <= kMaxFlowLevels + 1) return absl::OkStatus();
    return Invalid("options.levels is ", options_.levels, "; with options.pyr_scale ",
                   options_.pyr_scale, " and this frame size it must be at most ", kMaxFlowLevels);
  }

  std::optional<double> intensity_scale() const override { return options_.intensity_scale; }
  ChannelOrder channel_order() const override { return options_.channel_order; }

  flow::FieldLayout LayoutFor(Size frame) const override { return {frame}; }

  std::vector<flow::PreparedFrame> Prepare(PlanBuilder& plan,
                                           const std::vector<DeviceTensor>& frames) const override {
    return PlanExpansions(plan, frames, options_);
  }

  flow::FlowField Compare(PlanBuilder& plan, Size frame, const flow::PreparedFrame& first,
                          const flow::PreparedFrame& second,
                          const std::optional<DeviceTensor>& initial, Address scale,
                          bool with_confidence) const override {
    return PlanRefinement(plan, frame, first, second, initial, scale, options_, with_confidence);
  }

 private:
  const FlowOptions options_;
};

}  // namespace

std::shared_ptr<const flow::FlowMethod> MakeFlowMethod(const FlowOptions& options) {
  return std::make_shared<Farneback>(options);
}

}  // namespace ocula::engine::farneback
