#pragma once

#include <cstdint>

namespace ocula {

// For a block that is newly allocated and about to be filled. A very large one is fresh from the
// kernel, and faulting it in by small pages takes longer than filling it. Thread-safe.
void PreferHugePages(void* block, int64_t bytes);

}  // namespace ocula
