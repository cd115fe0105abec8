#include "common/wire/tensor.h"

#include "common/status.h"
#include "common/wire/enum.h"

namespace ocula::wire {

absl::StatusOr<Tensor> ViewTensor(const v1::Tensor& message, absl::string_view field,
                                  std::shared_ptr<const void> owner) {
  if (&message == &v1::Tensor::default_instance()) return Invalid(field, " is required");
  const std::string prefix = absl::StrCat(field, ".");
  TensorSpec spec{.shape = Shape(message.shape().begin(), message.shape().end())};
  OCULA_RETURN_IF_ERROR(
      Prefixed(prefix, ReadRequiredEnum(message.element_type(), "element_type", spec.type)));
  return Prefixed(prefix, Tensor::View(std::move(spec), std::as_bytes(std::span(message.data())),
                                       message.row_stride(), std::move(owner)));
}

void WriteTensor(const Tensor& tensor, v1::Tensor& message) {
  message.set_element_type(static_cast<v1::ElementType>(tensor.type()));
  message.mutable_shape()->Assign(tensor.shape().begin(), tensor.shape().end());
  message.set_data(tensor.ToBytes());
}

}  // namespace ocula::wire
