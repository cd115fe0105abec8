#include "engine/ops/grey/grey.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine {
namespace {

#include "kernels/grey/tasks.inc"

constexpr int kGroupSize = 256;

}  // namespace

DeviceTensor PlanGrey(PlanBuilder& plan, const DeviceTensor& image, ChannelOrder order) {
  const ElementType type = image.spec.type;
  DeviceTensor grey = plan.NewTensor({type, {image.height(), image.width()}});
  plan.AddLaunch({{{"grey/tasks.inc", "grey/grey.cl"},
                   kGroupSize,
                   {Define("PIXEL", KernelTypeName(type)), Define("IS_FLOAT", IsFloat(type))}},
                  "to_grey"},
                 GreyTask{.at = {image.address, grey.address},
                          .width = image.width(),
                          .height = image.height(),
                          .frame_pitch = image.pitch(),
                          .grey_pitch = grey.pitch(),
                          .channels = Narrow(image.spec.channels()),
                          .blue = order == ChannelOrder::kBgr ? 0 : 2},
                 DivideUp(int64_t{image.width()} * image.height(), kGroupSize));
  return grey;
}

}  // namespace ocula::engine
