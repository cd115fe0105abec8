#pragma once

#include <cstdint>

namespace ocula {

// The bytes that this process may use: the least of the host's memory, its cgroups' limits and its
// limit on address space. Thread-safe.
int64_t MemoryLimit();

}  // namespace ocula
