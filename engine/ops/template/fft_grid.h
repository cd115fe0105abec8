// What a device's transforms cost, and so how an image is best cut into tiles for them.
#pragma once

#include "engine/ops/template/kernels.h"

namespace ocula::engine::templates {

// No side of a pattern is longer, which keeps the transforms exact for whole numbers.
inline constexpr int kMaxPatternSide = 4096;

// A GPU holds lines up to this long in local memory, of which every device has 32 KiB.
inline constexpr int kHeldLength = 432;
// The work-items that share a held line.
inline constexpr int kLineGroupSize = 128;

bool IsHeld(const DeviceTraits& device, int length);

// For each point of a line, in stages of radix 4. Moving it in and out costs about two.
double PointCost(const DeviceTraits& device, int length);

// Its pairs are those of one row of tiles.
FftGrid CheapestGrid(const DeviceTraits& device, const Inputs& inputs);

}  // namespace ocula::engine::templates
