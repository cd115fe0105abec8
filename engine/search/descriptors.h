// Host tensors of descriptors, which are [rows, length].
#pragma once

#include <optional>
#include <vector>

#include "ocula/tensor.h"

namespace ocula::engine {

// float32 descriptors as uint8, if every value is a whole number from 0 to 255, as SIFT's are. They
// then take a quarter of the room, and matrix units multiply them exactly.
std::optional<Tensor> AsBytes(const Tensor& descriptors);

// The parts' rows in one tensor of `type`. The parts have one length, and that type or, if it is
// float32, uint8. There must be at least one, and a lone part of the right type is not copied.
Tensor JoinRows(const std::vector<Tensor>& parts, ElementType type);

}  // namespace ocula::engine
