#pragma once

#include <optional>

#include "engine/core/plan.h"

namespace ocula::engine {

// What a flow method leaves on the device.
struct FlowField {
  DeviceTensor flow;                       // float32 [rows, columns, 2]
  std::optional<DeviceTensor> confidence;  // float32 [rows, columns]
  std::optional<DeviceTensor> cost;        // int32 [rows, columns]
};

}  // namespace ocula::engine
