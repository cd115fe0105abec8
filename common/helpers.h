#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace ocula {

// Runs `piece` for each index below `count`, here and on up to `helpers` of the process's few
// helper threads. For work so short that starting a thread would take as long, so the caller
// never waits for a helper to be free, and spins while the last pieces end. `piece` must not
// throw. Thread-safe.
void ShareOut(size_t count, size_t helpers, absl::FunctionRef<void(size_t)> piece);

// How many helpers are worth asking for one quick pass over so many bytes.
size_t HelpersFor(size_t bytes);

}  // namespace ocula
