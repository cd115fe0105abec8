// The launch that resizes an image, once its taps are known.
#pragma once

#include <vector>

#include "engine/ops/image/kernels.h"

namespace ocula::engine::image {

// A new image of `type`, with a column and a row for each of the taps. In either list, neither the
// first pixels nor the last may ever fall.
DeviceTensor PlanWeightedSums(PlanBuilder& plan, const DeviceTensor& image, ElementType type,
                              const ResizeRounding& rounding, std::vector<Taps> columns,
                              std::vector<Taps> rows);

}  // namespace ocula::engine::image
