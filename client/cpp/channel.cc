#include "client/cpp/channel.h"

#include <grpcpp/channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/sync_stream.h>

#include <limits>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/time/clock.h"
#include "client/cpp/bulk_call.h"
#include "client/cpp/replicas.h"
#include "client/cpp/resuming_stream.h"
#include "client/cpp/settings.h"
#include "client/cpp/sharing_stream.h"
#include "client/cpp/utf8.h"
#include "common/status.h"
#include "common/wire/chunks.h"
#include "common/wire/grpc_bytes.h"
#include "common/wire/metadata.h"

namespace ocula {
namespace {

using wire::Message;
using wire::Parcel;
using RawStream = grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// A smaller request seldom has a large reply, and a call that allows chunks takes a little longer.
constexpr size_t kLeastBytesForChunks = 256 << 10;

absl::StatusOr<std::shared_ptr<Replicas>> Connect(const ClientOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckMetadata("token", options.token));
  if (options.retries < 0) return Invalid("retries is ", options.retries, "; it must be 0 or more");
  return Replicas::Connect(options);
}

// `request_bytes` is the size of a call's only request.
void Describe(grpc::ClientContext& context, const ClientOptions& options,
              std::optional<size_t> request_bytes) {
  if (!options.token.empty())
    context.AddMetadata(wire::kAuthorizationKey, "Bearer " + options.token);
  if (!options.log_id.empty()) context.AddMetadata(wire::kRequestIdKey, options.log_id);
  if (request_bytes) context.AddMetadata(wire::kRequestBytesKey, absl::StrCat(*request_bytes));
}

// Empty if there is none.
absl::string_view Trailer(const grpc::ClientContext& context, absl::string_view key) {
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto found = trailers.find({key.data(), key.size()});
  if (found == trailers.end()) return {};
  return {found->second.data(), found->second.size()};
}

absl::Status ToStatus(const grpc::Status& status, const grpc::ClientContext& context,
                      const ClientOptions& options) {
  if (status.ok()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const absl::string_view reason = Trailer(context, kReasonKey);
  if (code == absl::StatusCode::kUnavailable && reason.empty()) {
    return absl::UnavailableError(absl::StrCat(
        "cannot reach an Ocula server at ", options.address, "; is ocula-server running there, ",
        options.tls ? "with TLS and certificates that both ends trust" : "without TLS", "? (",
        status.error_message(), ")"));
  }
  absl::Status error = WithReason({code, status.error_message()}, reason);
  for (const char* key : {wire::kRequestIdKey, wire::kRetryAfterKey}) {
    const absl::string_view value = Trailer(context, key);
    if (!value.empty()) error.SetPayload(key, absl::Cord(value));
  }
  return error;
}

// Text that is not UTF-8 would be sent, and make the whole message unreadable.
absl::Status CheckText(const Message& part) {
  const google::protobuf::Descriptor& type = *part.GetDescriptor();
  const google::protobuf::Reflection& reflection = *part.GetReflection();
  for (int number = 0; number < type.field_count(); ++number) {
    const auto* field = type.field(number);
    if (field->type() != google::protobuf::FieldDescriptor::TYPE_STRING) continue;
    for (int i = 0; i < (field->is_repeated() ? reflection.FieldSize(part, field) : 1); ++i) {
      const std::string text = field->is_repeated() ? reflection.GetRepeatedString(part, field, i)
                                                    : reflection.GetString(part, field);
      if (IsUtf8(text)) continue;
      return Invalid(field->name(), " is \"", absl::CHexEscape(text), "\"; it must be UTF-8");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<grpc::ByteBuffer> Serialize(const Parcel& request) {
  if (request.size() > std::numeric_limits<int32_t>::max()) {
    return Exhausted("the request takes ", request.size(), " bytes; no message may pass 2 GiB");
  }
  for (const Message* part : wire::PartsOf(request.message()))
    OCULA_RETURN_IF_ERROR(CheckText(*part));
  return wire::ToBuffer(request.Serialize());
}

absl::Status Malformed(absl::string_view how) {
  return absl::InternalError(absl::StrCat("the reply is malformed: ", how));
}

absl::StatusOr<Parcel> ParseReply(const Message& prototype, grpc::ByteBuffer& bytes) {
  absl::StatusOr<Parcel> reply = wire::FromBuffer(prototype, bytes);
  return reply.ok() ? reply : Malformed(reply.status().message());
}

// Reads a call to its end, so that its status can be asked for.
absl::StatusOr<Parcel> ReadChunkedReply(const Message& prototype,
                                        grpc::ClientReader<grpc::ByteBuffer>& reader) {
  grpc::ByteBuffer bytes;
  if (!reader.Read(&bytes)) return Malformed("it is missing");
  absl::StatusOr<Parcel> reply = ParseReply(prototype, bytes);
  const auto next = [&] { return reader.Read(&bytes) ? wire::ToStream(bytes) : nullptr; };
  const absl::Status attached =
      reply.ok() ? wire::AttachChunks(*reply, next, BulkCall::HasSpareCores()) : absl::OkStatus();
  if (!attached.ok()) reply = Malformed(attached.message());
  while (next() != nullptr) reply = Malformed("it has chunks to spare");
  return reply;
}

// Whether the server has said that it will do no more for the call.
bool IsRefusal(const absl::Status& error) {
  return !LogIdOf(error).empty() && ReasonOf(error) != kDeviceLost;
}

class GrpcStream final : public MessageStream {
 public:
  GrpcStream(grpc::Channel& channel, const char* method, ClientOptions options,
             std::optional<size_t> request_bytes)
      : options_(std::move(options)) {
    Describe(context_, options_, request_bytes);
    stream_.reset(
        grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
            &channel, {method, grpc::internal::RpcMethod::BIDI_STREAMING}, &context_));
  }

  bool Write(const Parcel& message) override { return Write(Serialize(message)); }

  bool Write(const absl::StatusOr<grpc::ByteBuffer>& bytes) {
    const std::lock_guard lock(writing_);
    if (closed_) return false;
    if (bytes.ok()) return stream_->Write(*bytes);
    unsent_ = bytes.status();
    closed_ = true;
    Cancel();
    return false;
  }

  void CloseWriting() override {
    const std::lock_guard lock(writing_);
    if (!std::exchange(closed_, true)) stream_->WritesDone();
  }

  absl::StatusOr<Parcel> Read(const Message& prototype) override {
    if (grpc::ByteBuffer bytes; !end_ && stream_->Read(&bytes)) return ParseReply(prototype, bytes);
    if (!end_) {
      // The call is over, so a write that is under way returns soon.
      const std::lock_guard lock(writing_);
      closed_ = true;
      const absl::Status status = ToStatus(stream_->Finish(), context_, options_);
      end_ = unsent_.ok() ? status : unsent_;
    }
    OCULA_RETURN_IF_ERROR(*end_);
    return Parcel();
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  const ClientOptions options_;
  grpc::ClientContext context_;  // Its destructor cancels the call.
  std::unique_ptr<RawStream> stream_;
  std::optional<absl::Status> end_;

  std::mutex writing_;
  bool closed_ = false;
  absl::Status unsent_;
};

// A call that could not be started.
class FailedStream final : public MessageStream {
 public:
  explicit FailedStream(absl::Status cause) : cause_(std::move(cause)) {}

  bool Write(const Parcel& /*message*/) override { return false; }
  void CloseWriting() override {}
  absl::StatusOr<Parcel> Read(const Message& /*prototype*/) override { return cause_; }
  void Cancel() override {}

 private:
  const absl::Status cause_;
};

}  // namespace

std::string LogIdOf(const absl::Status& status) {
  return std::string(status.GetPayload(wire::kRequestIdKey).value_or(absl::Cord()));
}

Channel::Channel(const ClientOptions& options)
    : options_(WithEnvironment(options)), replicas_(Connect(options_)) {
  if (!options_.shm_socket.empty())
    shared_memory_ = std::make_shared<SharedMemory>(options_.shm_socket);
}

Channel Channel::WithLogId(std::string log_id) const {
  Channel copy = *this;
  copy.options_.log_id = std::move(log_id);
  return copy;
}

Channel Channel::WithoutRetries() const {
  Channel copy = *this;
  copy.options_.retries = 0;
  return copy;
}

absl::StatusOr<WritableBytes> Channel::Allocate(int64_t bytes) const {
  constexpr int64_t kMostBytes = std::numeric_limits<int32_t>::max();
  if (bytes < 0 || bytes > kMostBytes)
    return Invalid("bytes is ", bytes, "; it must be from 0 to ", kMostBytes);
  return shared_memory_ != nullptr ? shared_memory_->Allocate(bytes) : AllocateBytes(bytes);
}

absl::Status Channel::CheckUsable() const {
  OCULA_RETURN_IF_ERROR(replicas_.status());
  return CheckMetadata("log_id", options_.log_id);
}

absl::StatusOr<Parcel> Channel::Send(grpc::Channel& channel, const std::string& method,
                                     const Parcel& request, const Message& reply_prototype,
                                     absl::Time deadline) const {
  OCULA_ASSIGN_OR_RETURN(const grpc::ByteBuffer bytes, Serialize(request));
  grpc::ClientContext context;
  Describe(context, options_, bytes.Length());
  if (deadline != absl::InfiniteFuture()) context.set_deadline(absl::ToChronoTime(deadline));
  // These are what generated stubs call.
  if (bytes.Length() >= kLeastBytesForChunks) {
    const BulkCall counted;
    context.AddMetadata(wire::kChunkedReplyKey, "1");
    const std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>> reader(
        grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
            &channel, {method.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
            bytes));
    absl::StatusOr<Parcel> reply = ReadChunkedReply(reply_prototype, *reader);
    OCULA_RETURN_IF_ERROR(ToStatus(reader->Finish(), context, options_));
    return reply;
  }
  grpc::ByteBuffer reply;
  const grpc::Status outcome = grpc::internal::BlockingUnaryCall(
      &channel, {method.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, bytes, &reply);
  OCULA_RETURN_IF_ERROR(ToStatus(outcome, context, options_));
  return ParseReply(reply_prototype, reply);
}

absl::StatusOr<Parcel> Channel::SendShared(grpc::Channel& channel, const std::string& method,
                                           const Parcel& request, const Message& reply_prototype,
                                           absl::Time deadline) const {
  OCULA_ASSIGN_OR_RETURN(const auto loan, shared_memory_->Lend(request));
  absl::StatusOr<Parcel> reply = Send(channel, method, loan->request(), reply_prototype, deadline);
  if (reply.ok()) {
    OCULA_RETURN_IF_ERROR(loan->Settle(*reply));
  } else if (IsRefusal(reply.status())) {
    loan->Free();
  }
  return reply;
}

absl::StatusOr<Parcel> Channel::Call(const std::string& method, const Parcel& request,
                                     const Message& reply_prototype, absl::Duration timeout) const {
  OCULA_RETURN_IF_ERROR(CheckUsable());
  const absl::Time deadline = absl::Now() + timeout;
  Retries retries(options_.retries, (*replicas_)->size());
  while (true) {
    const auto [channel, was_connected] = (*replicas_)->Choose(deadline);
    absl::StatusOr<Parcel> reply =
        shared_memory_ != nullptr && retries.shares_memory()
            ? SendShared(channel, method, request, reply_prototype, deadline)
            : Send(channel, method, request, reply_prototype, deadline);
    if (reply.ok()) return reply;
    const std::optional<absl::Duration> pause =
        retries.PauseAfter(reply.status(), was_connected, deadline - absl::Now());
    if (!pause) return reply;
    absl::SleepFor(*pause);
  }
}

Leg Channel::OpenLeg(const char* method, const Parcel& first, Requests requests,
                     bool shares_memory) const {
  const absl::StatusOr<grpc::ByteBuffer> bytes = Serialize(first);
  if (!bytes.ok()) return {std::make_unique<FailedStream>(bytes.status())};
  const bool is_only = requests == Requests::kOne;
  const auto [channel, was_connected] = (*replicas_)->Choose(absl::InfiniteFuture());
  auto stream = std::make_unique<GrpcStream>(
      channel, method, options_, is_only ? std::optional(bytes->Length()) : std::nullopt);
  stream->Write(bytes);
  if (is_only) stream->CloseWriting();
  if (!shares_memory || shared_memory_ == nullptr) return {std::move(stream), was_connected};
  return {std::make_unique<SharingStream>(std::move(stream), shared_memory_), was_connected};
}

std::unique_ptr<MessageStream> Channel::Open(const char* method, const Parcel& first,
                                             Requests requests) const {
  if (absl::Status usable = CheckUsable(); !usable.ok()) {
    return std::make_unique<FailedStream>(std::move(usable));
  }
  if (requests == Requests::kOne)
    return OpenLeg(method, first, requests, /*shares_memory=*/false).stream;
  const auto open = [self = *this, method](const Parcel& opening, bool shares_memory) {
    return self.OpenLeg(method, opening, Requests::kMany, shares_memory);
  };
  return NewResumingStream(open, first, Retries(options_.retries, (*replicas_)->size()));
}

}  // namespace ocula
