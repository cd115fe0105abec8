// Reading files as the tensors that requests take. Errors name the file. Thread-safe.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/io/csv_table.h"
#include "client/cli/parse.h"
#include "ocula/tensor.h"

namespace ocula::cli {

// [rows, length]. NumPy's default types become float32 and int32, and a lone vector one row. If
// they `may_be_hashes`, uint64 become their bytes.
absl::StatusOr<Tensor> ReadDescriptors(const Path& path, bool may_be_hashes = true);

// A frame for flow. Types that the server does not take become float32, which is what it computes
// in.
Tensor AsFrame(const Tensor& pixels);
absl::StatusOr<Tensor> ReadPixels(const Path& path);

// uint8: 1 where the file is not zero, whatever its type. In a picture, any colour but black.
absl::StatusOr<Tensor> ReadMask(const Path& path);

// The rows, one after another, of an array or of text as ParseTable() takes it.
absl::StatusOr<std::vector<double>> ReadRows(const Path& path, const TableForm& form);

// From such rows, int32 [count, 4] and float32 [count, 2].
absl::StatusOr<Tensor> ReadRectangles(const Path& path);
absl::StatusOr<Tensor> ReadPoints(const Path& path);

}  // namespace ocula::cli
