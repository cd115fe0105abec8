// Tensors to and from files. Every function is thread-safe.
#pragma once

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ocula/tensor.h"

namespace ocula {

// The most pixels that a PNG or JPEG file may declare.
inline constexpr int64_t kMaxDecodedPixels = int64_t{1} << 30;

// Decodes PNG, JPEG, .npy or .flo, recognised by content. Colour images come out as BGR or BGRA
// and upright; grey stays grey, and 16 bits stay 16.
absl::StatusOr<Tensor> DecodeTensor(absl::string_view contents);

// Reads and decodes such a file, or one whose name ends in .fvecs, .ivecs or .bvecs. Errors name
// the path.
absl::StatusOr<Tensor> ReadTensorFile(const std::filesystem::path& path);

// Checks that the extension is one that WriteTensorFile knows.
absl::Status CheckTensorFileName(const std::filesystem::path& path);

// Writes .png, .npy or .flo, by extension. An existing file is replaced only by a whole new one.
absl::Status WriteTensorFile(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace ocula
