// Host tensors of descriptors, which are [rows, length].
#pragma once

#include <vector>

#include "ocula/tensor.h"

namespace ocula::engine {

// The parts' rows in one tensor of `type`. The parts have one length, and types that it holds.
// There must be at least one, and a lone part of the right type is not copied.
Tensor JoinRows(const std::vector<Tensor>& parts, ElementType type);

// float32 rows of length sqrt(1/2), so that the squared distance between two is 1 less the cosine
// of their angle. A row of zeros has no direction, and becomes NaN.
Tensor Directions(const Tensor& descriptors);

}  // namespace ocula::engine
