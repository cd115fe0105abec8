// Synthetic inputs for loads. The same arguments always give the same elements. Thread-safe.
#pragma once

#include "absl/status/statusor.h"
#include "ocula/geometry.h"
#include "ocula/tensor.h"

namespace ocula::cli {

// These take uint8, uint16 or float32, and fill it with values from 0 to 255.

// A view of an endless smooth texture, with `origin` at its top left.
absl::StatusOr<Tensor> MakeImage(Size size, int channels, ElementType type, Point origin = {});

// Random rows, which are whole numbers only if their type is.
absl::StatusOr<Tensor> MakeDescriptors(int rows, int length, ElementType type, int seed);

}  // namespace ocula::cli
