// The host's side of kernels/farneback.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "engine/core/plan.h"
#include "engine/core/traits.h"

namespace ocula::engine::farneback {

#include "kernels/farneback/tasks.inc"

// The mathematics and the memory layout of the device's family of kernels, and then `more`.
inline std::vector<std::string> FlowFiles(const DeviceTraits& device,
                                          std::initializer_list<const char*> more) {
  const bool strips = device.kernels == DeviceKind::kCpu;
  const auto shared = {"common/border.cl", strips ? "common/lanes_eight.cl" : "common/lanes_one.cl",
                       "farneback/tasks.inc", "farneback/model.cl",
                       strips ? "farneback/rows.cl" : "farneback/planes.cl"};
  std::vector<std::string> files;
  files.reserve(shared.size() + more.size());
  for (const auto& part : {shared, more}) files.insert(files.end(), part.begin(), part.end());
  return files;
}

}  // namespace ocula::engine::farneback
