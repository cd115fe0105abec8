#pragma once

#include <vector>

#include "engine/core/job.h"

namespace ocula::test {

// Blurs, warps and components. Each planner's first result is not empty.
std::vector<engine::Planner> InspectionPlanners();

}  // namespace ocula::test
