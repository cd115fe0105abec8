#pragma once

#include <vector>

#include "engine/core/job.h"

namespace ocula::engine {

// Jobs that between them launch the kernels of every operation's commonest requests, with answers
// that follow from how their inputs are made.
std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine
