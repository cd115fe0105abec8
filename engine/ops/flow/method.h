// What the flow methods have in common. Single calls and streams are both written against it, which
// is why their results are equal.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "engine/ops/flow/field.h"

namespace ocula::engine::flow {

// What a method keeps of one frame.
using PreparedFrame = std::vector<DeviceTensor>;

// Immutable, so thread-safe. Each member assumes that the checks above it have passed.
class FlowMethod {
 public:
  virtual ~FlowMethod() = default;

  virtual absl::Status CheckOptions(const FlowResultOptions& result) const = 0;
  virtual absl::Status CheckFrame(const PlanBuilder& plan, absl::string_view field,
                                  const TensorSpec& frame) const = 0;
  // Nothing if the frames' values are to choose it.
  virtual std::optional<double> intensity_scale() const = 0;
  virtual ChannelOrder channel_order() const = 0;
  virtual FieldLayout LayoutFor(Size frame) const = 0;

  // The work on each frame alone, for grey frames of one size and type.
  virtual std::vector<PreparedFrame> Prepare(PlanBuilder& plan,
                                             const std::vector<DeviceTensor>& frames) const = 0;

  // `initial` has the field's spec. `scale`, if set, holds the chosen intensity scale as a float.
  virtual FlowField Compare(PlanBuilder& plan, Size frame, const PreparedFrame& first,
                            const PreparedFrame& second, const std::optional<DeviceTensor>& initial,
                            Address scale, bool with_confidence) const = 0;
};

}  // namespace ocula::engine::flow
