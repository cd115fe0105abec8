#pragma once

#include <google/protobuf/io/zero_copy_stream.h>
#include <google/protobuf/message.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/wire/rewrite.h"
#include "ocula/tensor.h"
#include "ocula/v1/tensor.pb.h"

namespace ocula::wire {

using Message = google::protobuf::Message;

// A smaller tensor may be part of a far larger block, which a reference would keep alive.
inline constexpr int64_t kLeastToReferTo = 256 << 10;

// A message with its tensors' bytes beside it. A generated class would copy them into a string and
// out again, so here each `data` or `encoded` holds only the number of an attachment: reach them
// through these members alone. On the wire it is the ordinary message.
//
// It is a handle, and copies share the contents. Those may be read from any number of threads, or
// else changed from one.
class ZeroCopyMessage {
 public:
  using Allocator = std::function<WritableBytes(int64_t bytes)>;

  // No message.
  ZeroCopyMessage() = default;
  // An empty message of the prototype's type.
  explicit ZeroCopyMessage(const Message& prototype);

  // Copies each tensor's bytes once, into memory from `allocate`. It accepts just what the
  // generated parser does. The input's buffers must all stay valid until it returns.
  static absl::StatusOr<ZeroCopyMessage> Parse(const Message& prototype,
                                               google::protobuf::io::ZeroCopyInputStream& input,
                                               int64_t size,
                                               const Allocator& allocate = AllocateBytes);
  static absl::StatusOr<ZeroCopyMessage> Parse(const Message& prototype, absl::string_view bytes);
  // It refers to large tensors that are packed and have an owner, and copies the others.
  Rope Serialize() const;

  explicit operator bool() const { return contents_ != nullptr; }
  Message& message() const;
  // What was parsed, or else a little more than would be sent.
  int64_t size() const;
  // A payload whose message can be changed without changing this one's.
  ZeroCopyMessage Fork() const;
  // Keeps `resource` for as long as the payload, or any tensor that views it, lives.
  void Hold(std::shared_ptr<const void> resource) const;

  // Makes `field`, which is part of the message, stand for `tensor`, or for the error that View()
  // then gives. A tensor with no owner must last as long as the payload is used.
  void Attach(absl::StatusOr<Tensor> tensor, v1::Tensor& field) const;
  // The same for a tensor that its owner could change at any moment.
  void AttachVolatile(const Tensor& tensor, v1::Tensor& field) const;
  // The same for an image that was decoded at 1 / `reduction` of its file's size.
  void AttachReduced(absl::StatusOr<Tensor> image, int reduction, v1::Tensor& field) const;
  // Sets `encoded` to a file, which is uint8 [bytes].
  void AttachFile(Tensor file, v1::Tensor& field) const;

  // Undoes Attach() or AttachFile(), leaving the field's type, shape and page.
  Tensor Detach(v1::Tensor& field) const;

  // Checks `field` and returns its elements, which will not change. Errors call it `name`.
  absl::StatusOr<Tensor> View(const v1::Tensor& field, absl::string_view name) const;
  // The same without copying a volatile tensor, so nothing may rely on a check of its elements.
  absl::StatusOr<Tensor> ViewUnchecked(const v1::Tensor& field, absl::string_view name) const;
  // As given to AttachReduced(), or else 1.
  int ReductionOf(const v1::Tensor& field) const;
  // The file in `encoded`, as uint8 [bytes].
  Tensor ViewFile(const v1::Tensor& field) const;

 private:
  struct Contents;

  std::shared_ptr<Contents> contents_;
};

template <typename Typed>
class ZeroCopy : public ZeroCopyMessage {
 public:
  ZeroCopy() : ZeroCopyMessage(Typed::default_instance()) {}
  // `payload` must hold this type.
  explicit ZeroCopy(ZeroCopyMessage payload) : ZeroCopyMessage(std::move(payload)) {}

  Typed& operator*() const { return static_cast<Typed&>(message()); }
  Typed* operator->() const { return &**this; }
};

// An empty message of a generated type.
inline const Message& PrototypeOf(const google::protobuf::Descriptor* type) {
  return *google::protobuf::MessageFactory::generated_factory()->GetPrototype(type);
}

// A request's `output`, or null if its type has none.
inline const google::protobuf::FieldDescriptor* OutputField(const Message& request) {
  return request.GetDescriptor()->FindFieldByName("output");
}

// The message and all those that are set inside it.
std::vector<Message*> PartsOf(Message& message);

// The Tensor messages among those.
std::vector<v1::Tensor*> TensorsOf(Message& message);
std::vector<const v1::Tensor*> TensorsOf(const Message& message);

// For a source that brings its own type and shape. Errors name the fields.
absl::Status CheckUndescribed(const v1::Tensor& field);
// The type and shape that `field` gives, checked. Errors name its fields.
absl::StatusOr<TensorSpec> ReadSpec(const v1::Tensor& field);
// The size of those, packed, or 0 if they are wrong.
int64_t BytesOf(const v1::Tensor& field);

}  // namespace ocula::wire
