#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "ocula/tensor.h"

namespace ocula::wire {

inline constexpr size_t kHashBytes = 32;
inline constexpr absl::string_view kUnknownTensor = "UNKNOWN_TENSOR";

std::string Sha256(absl::string_view bytes);
// As Tensor.hash in proto/ocula/v1/tensor.proto.
std::string HashOf(const Tensor& tensor);

}  // namespace ocula::wire
