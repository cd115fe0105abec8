// proto/ocula/v1/integral.proto gives each option's meaning and limits.
#pragma once

#include <optional>

#include "ocula/tensor.h"

namespace ocula {

struct IntegralOptions {
  bool sum = true;
  bool squared = false;
  std::optional<ElementType> sum_type;
  std::optional<ElementType> squared_type;
  bool allow_wraparound = false;
};

}  // namespace ocula
