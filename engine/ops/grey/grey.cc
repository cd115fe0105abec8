#include "engine/ops/grey/grey.h"

#include "engine/core/arithmetic.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/steps.h"

namespace ocula::engine {

DeviceTensor PlanGrey(PlanBuilder& plan, const DeviceTensor& image, ChannelOrder order) {
  DeviceTensor grey = plan.NewTensor({image.spec.type, {image.height(), image.width()}});
  const pixels::GreyTask task{.at = {image.address, grey.address},
                              .runs = pixels::RunsOf(grey),
                              .image = pixels::FormatOf(image),
                              .grey = pixels::FormatOf(grey),
                              .channels = Narrow(image.spec.channels()),
                              .is_rgb = order == ChannelOrder::kRgb ? 1 : 0};
  // A program of its own, so that flow need not wait for the other steps' to compile.
  LaunchOver(plan, {pixels::ProgramOf(plan.device(), {"grey/grey.cl"}), "to_grey"}, task,
             task.runs);
  return grey;
}

absl::StatusOr<Step> GreyStep(Operand image, const GreyOptions& options) {
  return ImageStep({std::move(image)}, [options](PlanBuilder& plan, Operands images) {
    Value grey = PlanGrey(plan, images[0].tensor(), options.channel_order);
    grey.reduction = images[0].reduction;
    return grey;
  });
}

}  // namespace ocula::engine
