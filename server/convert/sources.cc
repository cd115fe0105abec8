#include "server/convert/sources.h"

#include "common/status.h"
#include "engine/pipeline/graph.h"

namespace ocula::server {
namespace {

bool IsName(const v1::Tensor& tensor) { return tensor.has_value() || tensor.has_previous(); }

}  // namespace

absl::StatusOr<engine::Operand> Sources::Operand(const v1::Tensor& tensor,
                                                 const std::string& field) const {
  if (!constants_ || !IsName(tensor)) {
    OCULA_ASSIGN_OR_RETURN(Tensor given, is_stream_ ? request_.View(tensor, field)
                                                    : request_.ViewUnchecked(tensor, field));
    return engine::Operand{field, std::move(given)};
  }
  OCULA_RETURN_IF_ERROR(Prefixed(field + ".", wire::CheckUndescribed(tensor)));
  const std::string& name = tensor.has_previous() ? tensor.previous().name() : tensor.value();
  if (name.empty()) return Invalid(field, " names a value, but the name is empty");
  return engine::Operand{.field = field,
                         .name = name,
                         .is_previous = tensor.has_previous(),
                         .initial = tensor.previous().initial()};
}

absl::StatusOr<engine::Operand> Sources::OperandIfSet(const v1::Tensor& tensor,
                                                      const std::string& field) const {
  if (&tensor == &v1::Tensor::default_instance()) return engine::Operand{field};
  return Operand(tensor, field);
}

bool Sources::IsConstant(const v1::Tensor& tensor) const {
  return !constants_ || !IsName(tensor) || constants_->contains(tensor.value());
}

absl::StatusOr<Tensor> Sources::Constant(const v1::Tensor& tensor, const std::string& field,
                                         bool may_change) const {
  if (!constants_ && may_change) return request_.ViewUnchecked(tensor, field);
  if (!constants_ || !IsName(tensor)) return request_.View(tensor, field);
  if (IsConstant(tensor)) return request_.View(*constants_->at(tensor.value()), field);
  return Invalid(field, " is ",
                 tensor.has_previous() ? "a previous value" : engine::InQuotes(tensor.value()),
                 "; it shapes the work, so it must be a constant");
}

}  // namespace ocula::server
