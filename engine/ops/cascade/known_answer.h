#pragma once

#include "engine/core/job.h"

namespace ocula::engine {

KnownAnswer DetectCheck();
KnownAnswer LbpDetectCheck();

}  // namespace ocula::engine
