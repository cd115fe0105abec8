#include "server/convert/sources.h"

#include "common/status.h"
#include "common/wire/content_hash.h"
#include "engine/pipeline/graph.h"
#include "ocula/v1/pipeline.pb.h"

namespace ocula::server {
namespace {

bool IsName(const v1::Tensor& tensor) { return tensor.has_value() || tensor.has_previous(); }

}  // namespace

// The fetcher has checked the hash.
engine::Origin Sources::OriginOf(const v1::Tensor& tensor) const {
  if (!tensor.hash().empty()) return {services_.cache, services_.caller, tensor.hash()};
  const auto found = origins_.find(tensor.value());
  return found != origins_.end() ? found->second : engine::Origin();
}

void Sources::NoteOrigin(const std::string& name, const v1::Tensor& tensor) {
  if (!tensor.hash().empty()) origins_[name] = OriginOf(tensor);
}

// A step is named by its options and its tensors' origins. Small constants, such as a matrix, count
// by their content.
void Sources::NoteOrigin(const v1::Step& message, engine::Step& step) {
  constexpr int64_t kMostBytesToHash = 64 << 10;
  const std::vector<const v1::Tensor*> tensors = wire::TensorsOf(message);
  if (std::ranges::none_of(
          tensors, [this](const v1::Tensor* each) { return static_cast<bool>(OriginOf(*each)); }))
    return;
  std::string text;
  for (const v1::Tensor* tensor : tensors) {
    if (const engine::Origin origin = OriginOf(*tensor)) {
      text += wire::Sha256(origin.name);
      continue;
    }
    if (!constants_ || !IsConstant(*tensor)) return;
    const absl::StatusOr<Tensor> given =
        request_.ViewUnchecked(IsName(*tensor) ? *constants_->at(tensor->value()) : *tensor, "");
    if (!given.ok() || given->spec().bytes() > kMostBytesToHash) return;
    text += wire::HashOf(*given);
  }
  v1::Step options = message;
  options.clear_name();
  for (v1::Tensor* tensor : wire::TensorsOf(options)) tensor->Clear();
  step.origin = {services_.cache, services_.caller,
                 "step" + wire::Sha256(text + options.SerializeAsString())};
  origins_[message.name()] = step.origin.Then(step.results.front().name);
  for (const engine::Step::Result& result : step.results)
    origins_[absl::StrCat(message.name(), ".", result.name)] = step.origin.Then(result.name);
}

absl::StatusOr<engine::Operand> Sources::Operand(const v1::Tensor& tensor,
                                                 const std::string& field) const {
  if (!constants_ || !IsName(tensor)) {
    OCULA_ASSIGN_OR_RETURN(Tensor given, is_stream_ ? request_.View(tensor, field)
                                                    : request_.ViewUnchecked(tensor, field));
    return engine::Operand{.field = field, .tensor = std::move(given), .origin = OriginOf(tensor)};
  }
  OCULA_RETURN_IF_ERROR(Prefixed(field + ".", wire::CheckUndescribed(tensor)));
  const std::string& name = tensor.has_previous() ? tensor.previous().name() : tensor.value();
  if (name.empty()) return Invalid(field, " names a value, but the name is empty");
  return engine::Operand{.field = field,
                         .name = name,
                         .is_previous = tensor.has_previous(),
                         .initial = tensor.previous().initial(),
                         .origin = OriginOf(tensor)};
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
