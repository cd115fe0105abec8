#include "common/wire/zero_copy.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "common/bulk_copy.h"
#include "common/status.h"
#include "common/wire/enum.h"

namespace ocula::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;
using Index = uint32_t;

// Below this a tensor is copied among the other fields, which spares it a piece of its own.
constexpr int64_t kLeastForOwnPiece = 4 << 10;

struct Attachment {
  absl::StatusOr<Tensor> tensor;
  bool is_volatile = false;
  int reduction = 1;
};

// Out of range if the field was set without a payload's help.
Index IndexIn(const std::string& placeholder) {
  Index index = std::numeric_limits<Index>::max();
  if (placeholder.size() == sizeof index) std::memcpy(&index, placeholder.data(), sizeof index);
  return index;
}

void AppendElements(const Tensor& tensor, Rope& output) {
  const int64_t bytes = tensor.spec().bytes();
  if (bytes < kLeastForOwnPiece)
    return tensor.CopyTo(output.AppendRoom(bytes), tensor.spec().row_bytes());
  const bool can_refer =
      bytes >= kLeastToReferTo && tensor.is_packed() && tensor.owner() != nullptr;
  const Tensor packed = can_refer ? tensor : tensor.Clone();
  output.Append({{packed.row(0), static_cast<size_t>(bytes)}, packed.owner()});
}

}  // namespace

struct ZeroCopyMessage::Contents {
  // Returns what stands for it in the message.
  std::string Add(Attachment attachment) {
    const auto index = static_cast<Index>(attachments.size());
    attachments.push_back(std::move(attachment));
    return {reinterpret_cast<const char*>(&index), sizeof index};
  }

  const Attachment& Find(const std::string& placeholder) const {
    static const Attachment nothing{Tensor()};
    return placeholder.empty() ? nothing : attachments.at(IndexIn(placeholder));
  }

  std::unique_ptr<Message> message;
  std::vector<Attachment> attachments;
  std::vector<std::shared_ptr<const void>> resources;
  std::optional<int64_t> parsed_size;
};

ZeroCopyMessage::ZeroCopyMessage(const Message& prototype)
    : contents_(std::make_shared<Contents>()) {
  contents_->message.reset(prototype.New());
}

absl::StatusOr<ZeroCopyMessage> ZeroCopyMessage::Parse(
    const Message& prototype, google::protobuf::io::ZeroCopyInputStream& input, int64_t size,
    const Allocator& allocate) {
  ZeroCopyMessage payload(prototype);
  Contents& contents = *payload.contents_;
  contents.parsed_size = size;
  BulkCopy copy;
  const auto divert = [&](CodedInputStream& coded, int count, Rope& output) {
    auto [bytes, owner] = allocate(count);
    const std::string placeholder =
        contents.Add({Tensor::View({ElementType::kUint8, {count}}, bytes, 0, std::move(owner))});
    placeholder.copy(output.AppendRoom(placeholder.size()), placeholder.size());
    return Gather(coded, bytes, copy);
  };
  CodedInputStream coded(&input);
  Rope rest;
  if (size < std::numeric_limits<int>::max()) {
    coded.PushLimit(static_cast<int>(size));
    if (Rewrite(coded, *prototype.GetDescriptor(), divert, rest) &&
        contents.message->ParseFromString(std::move(rest).Join())) {
      copy.Run();
      return payload;
    }
  }
  return Invalid("the message is not a valid ", prototype.GetTypeName());
}

absl::StatusOr<ZeroCopyMessage> ZeroCopyMessage::Parse(const Message& prototype,
                                                       absl::string_view bytes) {
  google::protobuf::io::ArrayInputStream input(bytes.data(), static_cast<int>(bytes.size()));
  return Parse(prototype, input, std::ssize(bytes));
}

Rope ZeroCopyMessage::Serialize() const {
  const std::string skeleton = message().SerializeAsString();
  Rope output;
  if (contents_->attachments.empty()) {
    skeleton.copy(output.AppendRoom(skeleton.size()), skeleton.size());
    return output;
  }
  const auto restore = [this](CodedInputStream& coded, int count, Rope& elements) {
    std::string placeholder;
    coded.ReadString(&placeholder, count);
    AppendElements(contents_->Find(placeholder).tensor.value_or(Tensor()), elements);
    return true;
  };
  const auto size = static_cast<int>(skeleton.size());
  CodedInputStream coded(reinterpret_cast<const uint8_t*>(skeleton.data()), size);
  Rewrite(coded, *message().GetDescriptor(), restore, output);
  return output;
}

Message& ZeroCopyMessage::message() const { return *contents_->message; }

int64_t ZeroCopyMessage::size() const {
  if (contents_->parsed_size) return *contents_->parsed_size;
  auto bytes = static_cast<int64_t>(message().ByteSizeLong());
  for (const Attachment& each : contents_->attachments) {
    if (each.tensor.ok()) bytes += each.tensor->spec().bytes();
  }
  return bytes;
}

ZeroCopyMessage ZeroCopyMessage::Fork() const {
  ZeroCopyMessage fork(message());
  fork.message().CopyFrom(message());
  fork.contents_->attachments = contents_->attachments;
  fork.Hold(contents_);
  return fork;
}

void ZeroCopyMessage::Hold(std::shared_ptr<const void> resource) const {
  contents_->resources.push_back(std::move(resource));
}

void ZeroCopyMessage::Attach(absl::StatusOr<Tensor> tensor, v1::Tensor& field) const {
  field.Clear();
  if (tensor.ok()) {
    field.set_element_type(static_cast<v1::ElementType>(tensor->type()));
    field.mutable_shape()->Assign(tensor->shape().begin(), tensor->shape().end());
  }
  field.set_data(contents_->Add({std::move(tensor)}));
}

void ZeroCopyMessage::AttachVolatile(const Tensor& tensor, v1::Tensor& field) const {
  Attach(tensor, field);
  contents_->attachments.back().is_volatile = true;
}

void ZeroCopyMessage::AttachReduced(absl::StatusOr<Tensor> image, int reduction,
                                    v1::Tensor& field) const {
  Attach(std::move(image), field);
  contents_->attachments.back().reduction = reduction;
}

int ZeroCopyMessage::ReductionOf(const v1::Tensor& field) const {
  return contents_->Find(field.data()).reduction;
}

void ZeroCopyMessage::AttachFile(Tensor file, v1::Tensor& field) const {
  field.set_encoded(contents_->Add({std::move(file)}));
}

Tensor ZeroCopyMessage::Detach(v1::Tensor& field) const {
  Attachment& attachment =
      contents_->attachments.at(IndexIn(field.has_encoded() ? field.encoded() : field.data()));
  field.clear_source();
  return std::exchange(attachment, {Tensor()}).tensor.value();
}

absl::StatusOr<Tensor> ZeroCopyMessage::View(const v1::Tensor& field,
                                             absl::string_view name) const {
  OCULA_ASSIGN_OR_RETURN(Tensor tensor, ViewUnchecked(field, name));
  if (!contents_->Find(field.data()).is_volatile) return tensor;
  const auto copy = std::make_shared<const std::pair<Tensor, std::shared_ptr<Contents>>>(
      tensor.Clone(), contents_);
  return Tensor::View(tensor.spec(),
                      {copy->first.row(0), static_cast<size_t>(tensor.spec().bytes())}, 0, copy);
}

absl::StatusOr<Tensor> ZeroCopyMessage::ViewUnchecked(const v1::Tensor& field,
                                                      absl::string_view name) const {
  if (&field == &v1::Tensor::default_instance()) return Invalid(name, " is required");
  if (field.has_value() || field.has_previous()) {
    return Invalid(name, " names a value, which only the steps of a pipeline may");
  }
  if (field.has_chunked()) return Invalid(name, " is chunked, which only a reply's tensors may be");
  const auto view = [&]() -> absl::StatusOr<Tensor> {
    OCULA_ASSIGN_OR_RETURN(const Tensor attached, contents_->Find(field.data()).tensor);
    OCULA_ASSIGN_OR_RETURN(TensorSpec spec, ReadSpec(field));
    // What was parsed is plain bytes, and what was attached has its shape and stride already.
    const bool has_shape = spec == attached.spec() && field.row_stride() == 0;
    const int64_t rows = attached.empty() ? 0 : attached.spec().rows();
    const int64_t bytes =
        rows == 0 ? 0 : (rows - 1) * attached.row_stride() + attached.spec().row_bytes();
    return Tensor::View(std::move(spec), {attached.row(0), static_cast<size_t>(bytes)},
                        has_shape ? attached.row_stride() : field.row_stride(),
                        attached.owner() != nullptr ? contents_ : nullptr);
  };
  return Prefixed(absl::StrCat(name, "."), view());
}

Tensor ZeroCopyMessage::ViewFile(const v1::Tensor& field) const {
  return *contents_->Find(field.encoded()).tensor;
}

std::vector<Message*> PartsOf(Message& message) {
  std::vector<Message*> parts = {&message};
  std::vector<const FieldDescriptor*> fields;
  for (size_t next = 0; next < parts.size(); ++next) {
    Message* part = parts[next];
    const google::protobuf::Reflection& reflection = *part->GetReflection();
    reflection.ListFields(*part, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) parts.push_back(reflection.MutableMessage(part, field));
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(*part, field); ++i) {
        parts.push_back(reflection.MutableRepeatedMessage(part, field, i));
      }
    }
  }
  return parts;
}

std::vector<v1::Tensor*> TensorsOf(Message& message) {
  std::vector<v1::Tensor*> tensors;
  for (Message* part : PartsOf(message)) {
    if (part->GetDescriptor() == v1::Tensor::descriptor())
      tensors.push_back(static_cast<v1::Tensor*>(part));
  }
  return tensors;
}

std::vector<const v1::Tensor*> TensorsOf(const Message& message) {
  if (const auto* tensor = google::protobuf::DynamicCastToGenerated<v1::Tensor>(&message))
    return {tensor};
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  std::vector<const v1::Tensor*> tensors;
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(message, field) : 1); ++i) {
      std::ranges::copy(
          TensorsOf(field->is_repeated() ? reflection.GetRepeatedMessage(message, field, i)
                                         : reflection.GetMessage(message, field)),
          std::back_inserter(tensors));
    }
  }
  return tensors;
}

absl::Status CheckUndescribed(const v1::Tensor& field) {
  if (field.element_type() == 0 && field.shape().empty() && field.row_stride() == 0)
    return absl::OkStatus();
  return Invalid(
      "element_type, shape and row_stride describe only data and shared; leave them unset");
}

absl::StatusOr<TensorSpec> ReadSpec(const v1::Tensor& field) {
  TensorSpec spec{.shape = Shape(field.shape().begin(), field.shape().end())};
  OCULA_RETURN_IF_ERROR(ReadRequiredEnum(field.element_type(), "element_type", spec.type));
  OCULA_RETURN_IF_ERROR(spec.Validate());
  return spec;
}

int64_t BytesOf(const v1::Tensor& field) { return ReadSpec(field).value_or(TensorSpec()).bytes(); }

}  // namespace ocula::wire
