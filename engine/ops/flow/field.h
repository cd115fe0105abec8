// Flow fields, and the compact results made from them.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/plan_builder.h"
#include "ocula/flow_options.h"

namespace ocula::engine::flow {

// What a flow method leaves on the device.
struct FlowField {
  DeviceTensor flow;                       // float32 [rows, columns, 2]
  std::optional<DeviceTensor> confidence;  // float32 [rows, columns]
  std::optional<DeviceTensor> cost;        // int32 [rows, columns]
};

// Where a field's vectors lie in the frame: each at the centre of a block. A dense field's blocks
// are single pixels.
struct FieldLayout {
  Size frame;
  Size block = {1, 1};
  Size shift = {1, 1};

  Size size() const {
    return {(frame.width - block.width) / shift.width + 1,
            (frame.height - block.height) / shift.height + 1};
  }
};

// What can be checked without a frame, and the rest.
absl::Status CheckResultOptions(const FlowResultOptions& options);
absl::Status CheckResultFits(const FlowResultOptions& options, const FieldLayout& layout);

// Places are the points or the rectangles that the layout needs. These are those in valid options.
std::optional<Tensor> PlacesIn(const FlowResultOptions& options);
absl::Status CheckPlaces(const FlowResultOptions& options, const TensorSpec& places);

// The vectors or the statistics, then the confidence if the field has one, then the cost if the
// options ask for it. The checks must have passed.
std::vector<DeviceTensor> PlanResults(PlanBuilder& plan, const FlowField& field,
                                      const FieldLayout& layout, const FlowResultOptions& options,
                                      const std::optional<DeviceTensor>& places);

}  // namespace ocula::engine::flow
