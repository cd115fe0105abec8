#include "engine/ops/template/kernels.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine::templates {

Inputs Inputs::Band(int first_row, int rows) const {
  Inputs band = *this;
  band.image.spec.shape[0] = rows + pattern.height() - 1;
  band.image.address = image.address + first_row * DevicePitch(image.spec);
  return band;
}

Pixels PixelsOf(const std::optional<DeviceTensor>& tensor) {
  if (!tensor) return {};
  return {.is_float = IsFloat(tensor->spec.type) ? 1 : 0,
          .width = tensor->width(),
          .height = tensor->height(),
          .channels = Narrow(tensor->spec.channels()),
          .pitch = tensor->pitch()};
}

Method MethodOf(TemplateMethod method) {
  const int index = static_cast<int>(method) - static_cast<int>(TemplateMethod::kSqdiff);
  return {.sum = kSumOfDifferences + index / 2, .is_normed = index % 2};
}

ProgramSpec ProgramOf(const DeviceTraits& device, std::vector<std::string> files,
                      int gpu_group_size, std::vector<std::string> defines) {
  files.insert(files.begin(), {"common/fetch.cl", "common/group.cl", "template/tasks.inc",
                               "template/group.cl", "template/pixels.cl"});
  return {std::move(files), UsesStrips(device) ? 1 : gpu_group_size, std::move(defines)};
}

int WorkersFor(const DeviceTraits& device, int64_t count) {
  constexpr int64_t kWorkersPerUnit = 8;
  return Narrow(std::min(count, kWorkersPerUnit * device.compute_units));
}

}  // namespace ocula::engine::templates
