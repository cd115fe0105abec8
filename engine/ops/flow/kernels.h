// The host's side of kernels/flow.
#pragma once

#include <string>
#include <vector>

#include "engine/core/plan.h"
#include "engine/core/traits.h"

namespace ocula::engine {

#include "kernels/flow/tasks.inc"

// The mathematics and the memory layout of the device's family of kernels, and then `more`.
inline std::vector<std::string> FlowFiles(const DeviceTraits& device,
                                          const std::vector<std::string>& more) {
  const bool strips = device.kernels == DeviceKind::kCpu;
  std::vector<std::string> files = {
      "common/border.cl", strips ? "common/lanes_eight.cl" : "common/lanes_one.cl",
      "flow/tasks.inc", "flow/model.cl", strips ? "flow/rows.cl" : "flow/planes.cl"};
  files.insert(files.end(), more.begin(), more.end());
  return files;
}

}  // namespace ocula::engine
