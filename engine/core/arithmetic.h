#pragma once

#include <cstdint>

namespace ocula::engine {

constexpr int64_t DivideUp(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return DivideUp(value, multiple) * multiple;
}

// For sizes that validation has already shown to fit the kernels' 32-bit fields.
constexpr int Narrow(int64_t value) { return static_cast<int>(value); }

}  // namespace ocula::engine
