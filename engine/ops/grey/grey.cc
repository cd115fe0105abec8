#include "engine/ops/grey/grey.h"

#include "engine/core/arithmetic.h"
#include "engine/ops/image/kernels.h"

namespace ocula::engine::grey {

DeviceTensor PlanGrey(PlanBuilder& plan, const DeviceTensor& image, ChannelOrder order) {
  DeviceTensor grey = plan.NewTensor({image.spec.type, {image.height(), image.width()}});
  const image::GreyTask task{.at = {image.address, grey.address},
                             .runs = image::RunsOf(grey),
                             .image = image::FormatOf(image),
                             .grey = image::FormatOf(grey),
                             .channels = Narrow(image.spec.channels()),
                             .is_rgb = order == ChannelOrder::kRgb ? 1 : 0};
  // A program of its own, so that flow need not wait for the other steps' to compile.
  LaunchOver(plan, {image::ProgramOf(plan.device(), {"grey/grey.cl"}), "to_grey"}, task, task.runs);
  return grey;
}

}  // namespace ocula::engine::grey
