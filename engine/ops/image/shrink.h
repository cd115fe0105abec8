// Grey uint8 images made smaller, as by OpenCV's INTER_LINEAR_EXACT, for the layers of pyramids.
#pragma once

#include <vector>

#include "engine/core/plan_builder.h"
#include "ocula/geometry.h"

namespace ocula::engine::image {

inline constexpr int kShrinkAlignment = 4;

// Some rows of a layer of `size`. They go to `place` in the target, whose left is a multiple of
// that.
struct Shrinking {
  Size size;
  int first_row = 0;
  Rect place;
};

// One launch.
void PlanShrinking(PlanBuilder& plan, const DeviceTensor& image, const DeviceTensor& target,
                   const std::vector<Shrinking>& layers);

}  // namespace ocula::engine::image
