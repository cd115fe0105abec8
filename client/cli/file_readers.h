// Reading files as the tensors that requests take. Errors name the file. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/parse.h"
#include "ocula/tensor.h"

namespace ocula::cli {

// [rows, length]. NumPy's default types become float32 and int32, and a lone vector one row.
absl::StatusOr<Tensor> ReadDescriptors(const Path& path);

// A frame for flow. Types that the server does not take are read as float32, which is what it
// computes in.
absl::StatusOr<Tensor> ReadPixels(const Path& path);

// uint8: 1 where the file is not zero, whatever its type. In a picture, any colour but black.
absl::StatusOr<Tensor> ReadMask(const Path& path);

// The rows, one after another, of a .npy file or of text as ParseIntegerRows takes it.
absl::StatusOr<std::vector<int32_t>> ReadIntegerRows(const Path& path,
                                                     const std::vector<std::string>& columns);

// int32 [count, 4], from such rows of x, y, width and height.
absl::StatusOr<Tensor> ReadRectangles(const Path& path);

}  // namespace ocula::cli
