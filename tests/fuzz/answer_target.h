#pragma once

#include "tests/fuzz/file_targets.h"

namespace ocula::fuzz {

// Its files are all that a server sends to the C++ client's own HTTP/2 connection during a call.
FileTarget AnswerTarget();

}  // namespace ocula::fuzz
