// The launches that summarise rectangles. They assume what PlanRectangles() has checked.
#pragma once

#include "engine/ops/integral/integral.h"
#include "engine/ops/integral/kernels.h"

namespace ocula::engine::integral {

RectangleStatistics PlanStatistics(PlanBuilder& plan, const SummedImage& image,
                                   const DeviceTensor& rectangles, ElementType statistics_type);

}  // namespace ocula::engine::integral
