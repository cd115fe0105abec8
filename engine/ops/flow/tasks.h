#pragma once

#include "engine/core/plan.h"

namespace ocula::engine {
#include "kernels/flow/tasks.inc"
}  // namespace ocula::engine
