// proto/ocula/v1/integral.proto gives each option's meaning and limits.
#pragma once

#include <optional>

#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula {

struct IntegralOptions {
  bool sum = true;
  bool squared = false;
  bool tilted = false;
  std::optional<ElementType> sum_type;
  std::optional<ElementType> squared_type;
  bool allow_wraparound = false;
  std::optional<Rect> region;
  // int32 [count, 4]: x, y, width, height. Their statistics come back instead of any table.
  std::optional<Tensor> rectangles;
  std::optional<ElementType> statistics_type;
};

}  // namespace ocula
