// Tensors to and from their protocol message.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ocula/tensor.h"
#include "ocula/v1/tensor.pb.h"

namespace ocula::wire {

// Checks `message` and views its bytes, which `owner` must keep alive and unchanged. Errors name
// the message as `field`.
absl::StatusOr<Tensor> ViewTensor(const v1::Tensor& message, absl::string_view field,
                                  std::shared_ptr<const void> owner);

// Copies the elements, packed.
void WriteTensor(const Tensor& tensor, v1::Tensor& message);

}  // namespace ocula::wire
