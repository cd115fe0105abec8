#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace ocula {

// Runs `piece` for each index below `count`, here and on up to `workers` of the process's few
// worker threads. For work so short that starting a thread would take as long, so the caller
// never waits for a worker to be free, and spins while the last pieces end. `piece` must not
// throw. Thread-safe.
void ParallelFor(size_t count, size_t workers, absl::FunctionRef<void(size_t)> piece);

// How many workers are worth asking for one quick pass over so many bytes.
size_t WorkersFor(size_t bytes);

}  // namespace ocula
