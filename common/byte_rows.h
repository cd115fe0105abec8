#pragma once

#include <optional>

#include "ocula/tensor.h"

namespace ocula {

// float32 [rows, length] as uint8, if every value is a whole number from 0 to 255, as SIFT's are.
// They then take a quarter of the room, and matrix units multiply them exactly. Thread-safe.
std::optional<Tensor> AsBytes(const Tensor& descriptors);

}  // namespace ocula
