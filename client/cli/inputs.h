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

// The rows, one after another, of a .npy file or of text with a row on each line. The text may have
// comments after "# ", and a header that finds `columns` by name among any others.
absl::StatusOr<std::vector<int32_t>> ReadIntegerRows(const Path& path,
                                                     const std::vector<std::string>& columns);

}  // namespace ocula::cli
