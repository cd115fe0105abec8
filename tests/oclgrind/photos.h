#pragma once

#include <vector>

#include "engine/core/job.h"

namespace ocula::test {

// Features and verification. Each planner's first result is not empty.
std::vector<engine::Planner> PhotoPlanners();

}  // namespace ocula::test
