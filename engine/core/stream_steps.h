#pragma once

#include <vector>

#include "absl/status/status.h"
#include "engine/core/job.h"

namespace ocula::engine {

// A frame whose own work is done, and what that left on the device.
struct StreamFrame {
  TensorSpec spec;
  std::vector<ResidentTensor> kept;
};

// What a stream computes: a job for each frame alone, then a job for each frame and the one before
// it. Immutable, so thread-safe. The planners that it makes keep it alive.
class StreamSteps {
 public:
  virtual ~StreamSteps() = default;

  // Validates the frame, and keeps at least one tensor.
  virtual Planner Prepare(Tensor frame) const = 0;
  // Whether a frame, not yet validated, can be compared with the one before it.
  virtual absl::Status CheckFollows(const TensorSpec& previous, const TensorSpec& frame) const = 0;
  // Whether a comparison keeps something for the next, which must then wait for it.
  virtual bool carries_over() const = 0;
  // `carried` is what the last comparison kept, and is empty at first.
  virtual Planner Compare(StreamFrame previous, StreamFrame frame,
                          std::vector<ResidentTensor> carried) const = 0;
};

}  // namespace ocula::engine
