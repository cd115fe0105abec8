// An erosion or dilation with all of its iterations.
#pragma once

#include <vector>

#include "engine/ops/morphology/pass.h"

namespace ocula::engine::morphology {

// It adds to `plan`, which must outlive it. Not thread-safe.
class Filter {
 public:
  // For sources like `image`. The element must have a cell.
  Filter(PlanBuilder& plan, const TensorSpec& image, const Element& element, int iterations,
         const Outside& outside);

  DeviceTensor Apply(ImageView source, const PassOutput& output) const;

 private:
  std::vector<Pass> passes_;
  int repeats_ = 1;
};

}  // namespace ocula::engine::morphology
