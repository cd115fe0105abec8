#include "engine/ops/field/planners.h"

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/block/block_matching.h"
#include "engine/ops/flow/farneback.h"

namespace ocula::engine {
namespace {

Size SizeOfFrame(const TensorSpec& frame) {
  return {Narrow(frame.columns()), Narrow(frame.rows())};
}

absl::Status CheckAlike(absl::string_view a_name, const TensorSpec& a, absl::string_view b_name,
                        const TensorSpec& b) {
  if (SizeOfFrame(a) != SizeOfFrame(b)) {
    return Invalid(a_name, " is ", a.columns(), "x", a.rows(), " and ", b_name, " is ", b.columns(),
                   "x", b.rows(), "; they must be the same size");
  }
  if (a.type == b.type) return absl::OkStatus();
  return Invalid(a_name, " is ", NameOf(a.type), " and ", b_name, " is ", NameOf(b.type),
                 "; they must be the same type");
}

struct PairPlanner {
  absl::Status operator()(PlanBuilder& plan) const {
    OCULA_RETURN_IF_ERROR(CheckResultOptions(result));
    OCULA_RETURN_IF_ERROR(method->CheckOptions(result));
    OCULA_RETURN_IF_ERROR(method->CheckFrame(plan, "first", first.spec()));
    OCULA_RETURN_IF_ERROR(method->CheckFrame(plan, "second", second.spec()));
    OCULA_RETURN_IF_ERROR(CheckAlike("first", first.spec(), "second", second.spec()));
    const FieldLayout layout = method->LayoutFor(SizeOfFrame(first.spec()));
    OCULA_RETURN_IF_ERROR(CheckResultFits(result, layout));
    const TensorSpec field{ElementType::kFloat32, {layout.size().height, layout.size().width, 2}};
    if (initial && initial->spec() != field) {
      return Invalid("initial_flow is ", initial->spec().ToString(), "; it must be ",
                     field.ToString());
    }
    method->Advise(plan, {first, second});

    const auto frames = method->Prepare(plan, {plan.Upload(first), plan.Upload(second)}, false);
    const auto start = initial ? std::optional(plan.Upload(*initial)) : std::nullopt;
    DownloadField(
        plan, method->Compare(plan, layout.frame, frames[0], frames[1], start, result.confidence),
        layout, result);
    return absl::OkStatus();
  }

  std::shared_ptr<const FlowMethod> method;
  Tensor first;
  Tensor second;
  std::optional<Tensor> initial;
  FlowResultOptions result;
};

PreparedFrame UseAll(PlanBuilder& plan, const std::vector<ResidentTensor>& tensors) {
  PreparedFrame used;
  for (const ResidentTensor& tensor : tensors) used.push_back(plan.Use(tensor));
  return used;
}

class FlowSteps final : public StreamSteps, public std::enable_shared_from_this<FlowSteps> {
 public:
  FlowSteps(std::shared_ptr<const FlowMethod> method, FlowResultOptions result, bool warm_start)
      : method_(std::move(method)), result_(std::move(result)), warm_start_(warm_start) {}

  Planner Prepare(Tensor frame) const override {
    return [this, owner = shared_from_this(), frame = std::move(frame)](PlanBuilder& plan) {
      OCULA_RETURN_IF_ERROR(method_->CheckFrame(plan, "frame", frame.spec()));
      OCULA_RETURN_IF_ERROR(
          CheckResultFits(result_, method_->LayoutFor(SizeOfFrame(frame.spec()))));
      method_->Advise(plan, {frame});
      const std::vector<PreparedFrame> prepared =
          method_->Prepare(plan, {plan.Upload(frame)}, true);
      for (const DeviceTensor& tensor : prepared[0]) plan.Keep(tensor);
      return absl::OkStatus();
    };
  }

  absl::Status CheckFollows(const TensorSpec& previous, const TensorSpec& frame) const override {
    return CheckAlike("frame", frame, "the last good one", previous);
  }

  bool carries_over() const override { return warm_start_; }

  Planner Compare(StreamFrame previous, StreamFrame frame,
                  std::vector<ResidentTensor> carried) const override {
    return [this, owner = shared_from_this(), previous = std::move(previous),
            frame = std::move(frame), carried = std::move(carried)](PlanBuilder& plan) {
      const FieldLayout layout = method_->LayoutFor(SizeOfFrame(frame.spec));
      const auto start = carried.empty() ? std::nullopt : std::optional(plan.Use(carried[0]));
      const FlowField field = method_->Compare(plan, layout.frame, UseAll(plan, previous.kept),
                                               UseAll(plan, frame.kept), start, result_.confidence);
      DownloadField(plan, field, layout, result_, warm_start_);
      return absl::OkStatus();
    };
  }

 private:
  const std::shared_ptr<const FlowMethod> method_;
  const FlowResultOptions result_;
  const bool warm_start_;
};

}  // namespace

Planner FlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                    const FlowOptions& options, FlowResultOptions result) {
  return PairPlanner{MakeFlowMethod(options), std::move(first), std::move(second),
                     std::move(initial_flow), std::move(result)};
}

Planner BlockFlowPlanner(Tensor first, Tensor second, std::optional<Tensor> initial_flow,
                         const BlockFlowOptions& options, FlowResultOptions result) {
  return PairPlanner{MakeFlowMethod(options), std::move(first), std::move(second),
                     std::move(initial_flow), std::move(result)};
}

absl::StatusOr<std::shared_ptr<const StreamSteps>> FlowStreamSteps(
    const FlowStreamOptions& options) {
  auto method =
      std::visit([](const auto& chosen) { return MakeFlowMethod(chosen); }, options.method);
  OCULA_RETURN_IF_ERROR(CheckResultOptions(options.result));
  OCULA_RETURN_IF_ERROR(method->CheckOptions(options.result));
  return std::make_shared<FlowSteps>(std::move(method), options.result, options.warm_start);
}

}  // namespace ocula::engine
