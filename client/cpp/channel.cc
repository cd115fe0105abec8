#include "client/cpp/channel.h"

#include <grpcpp/channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/sync_stream.h>

#include <limits>
#include <mutex>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "client/cpp/forks.h"
#include "client/cpp/replicas.h"
#include "client/cpp/resuming_stream.h"
#include "client/cpp/settings.h"
#include "client/cpp/shm/connection_pool.h"
#include "client/cpp/shm/offers.h"
#include "client/cpp/shm/sharing_stream.h"
#include "common/status.h"
#include "common/wire/chunks.h"
#include "common/wire/grpc_bytes.h"
#include "common/wire/metadata.h"

namespace ocula {
namespace {

using wire::Message;
using wire::ZeroCopyMessage;
using RawStream = grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// A smaller request seldom has a large reply, and a call that allows chunks takes a little longer.
constexpr size_t kLeastBytesForChunks = 256 << 10;

absl::StatusOr<std::shared_ptr<Replicas>> Connect(const ClientOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckNotForked());
  OCULA_RETURN_IF_ERROR(CheckMetadata("token", options.token));
  if (options.retries < 0) return Invalid("retries is ", options.retries, "; it must be 0 or more");
  OCULA_ASSIGN_OR_RETURN(std::shared_ptr<Replicas> replicas, Replicas::Connect(options));
  return LeftToParent(std::move(replicas));
}

void Describe(grpc::ClientContext& context, const Metadata& metadata) {
  for (const auto& [key, value] : metadata) context.AddMetadata(key, value);
}

Metadata TrailersOf(const grpc::ClientContext& context) {
  Metadata trailers;
  for (const auto& [key, value] : context.GetServerTrailingMetadata())
    trailers.emplace_back(std::string(key.begin(), key.end()),
                          std::string(value.begin(), value.end()));
  return trailers;
}

absl::Status ToStatus(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

absl::StatusOr<grpc::ByteBuffer> ToBuffer(const ZeroCopyMessage& request) {
  OCULA_ASSIGN_OR_RETURN(wire::Rope bytes, Serialize(request));
  return wire::ToBuffer(std::move(bytes));
}

absl::StatusOr<ZeroCopyMessage> ParseReply(const Message& prototype, grpc::ByteBuffer& bytes) {
  return OrMalformed(wire::FromBuffer(prototype, bytes));
}

// Reads a call to its end, so that its status can be asked for.
absl::StatusOr<ZeroCopyMessage> ReadChunkedReply(const Message& prototype,
                                                 grpc::ClientReader<grpc::ByteBuffer>& reader) {
  grpc::ByteBuffer bytes;
  if (!reader.Read(&bytes)) return Malformed("it is missing");
  absl::StatusOr<ZeroCopyMessage> reply = ParseReply(prototype, bytes);
  const auto next = [&] { return reader.Read(&bytes) ? wire::ToStream(bytes) : nullptr; };
  const absl::Status attached = reply.ok() ? wire::AttachChunks(*reply, next) : absl::OkStatus();
  if (!attached.ok()) reply = Malformed(attached.message());
  while (next() != nullptr) reply = Malformed("it has chunks to spare");
  return reply;
}

// These are what generated stubs call.
Ending CallUnary(grpc::Channel& channel, grpc::ClientContext& context, const Outgoing& call) {
  grpc::ByteBuffer reply;
  const grpc::Status outcome = grpc::internal::BlockingUnaryCall(
      &channel, {call.method.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context,
      wire::ToBuffer(call.request), &reply);
  if (!outcome.ok()) return {ToStatus(outcome), TrailersOf(context)};
  return {ParseReply(*call.reply_prototype, reply)};
}

Ending CallInChunks(grpc::Channel& channel, grpc::ClientContext& context, const Outgoing& call) {
  const std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>> reader(
      grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
          &channel, {call.method.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
          wire::ToBuffer(call.request)));
  absl::StatusOr<ZeroCopyMessage> reply = ReadChunkedReply(*call.reply_prototype, *reader);
  const grpc::Status outcome = reader->Finish();
  if (!outcome.ok()) return {ToStatus(outcome), TrailersOf(context)};
  return {std::move(reply)};
}

// Whether the server has said that it will do no more for the call.
bool IsRefusal(const absl::Status& error) {
  return !LogIdOf(error).empty() && ReasonOf(error) != kDeviceLost;
}

// Whether a stream's opening lets the server drop frames.
bool IsLive(const ZeroCopyMessage& opening) {
  const Message& request = opening.message();
  const Message& options = request.GetReflection()->GetMessage(
      request, request.GetDescriptor()->FindFieldByName("options"));
  return options.GetReflection()->HasField(options,
                                           options.GetDescriptor()->FindFieldByName("max_wait"));
}

std::string NewClientId() {
  std::random_device random;
  return absl::StrCat(absl::Hex(std::uniform_int_distribution<uint64_t>()(random)));
}

class GrpcStream final : public MessageStream {
 public:
  // `request_bytes` is the size of a call's only request.
  GrpcStream(grpc::Channel& channel, const char* method, ClientOptions options,
             const std::string& client_id, std::optional<size_t> request_bytes)
      : options_(std::move(options)) {
    Describe(context_, IdentityOf(options_, client_id));
    if (request_bytes) context_.AddMetadata(wire::kRequestBytesKey, absl::StrCat(*request_bytes));
    stream_.reset(
        grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
            &channel, {method, grpc::internal::RpcMethod::BIDI_STREAMING}, &context_));
  }

  bool Write(const ZeroCopyMessage& message) override { return Write(ToBuffer(message)); }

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

  absl::StatusOr<ZeroCopyMessage> Read(const Message& prototype) override {
    if (grpc::ByteBuffer bytes; !end_ && stream_->Read(&bytes)) return ParseReply(prototype, bytes);
    if (!end_) {
      // The call is over, so a write that is under way returns soon.
      const std::lock_guard lock(writing_);
      closed_ = true;
      const absl::Status status = ToStatus(stream_->Finish());
      end_ = unsent_.ok() ? Explain(status, TrailersOf(context_), options_) : unsent_;
    }
    OCULA_RETURN_IF_ERROR(*end_);
    return ZeroCopyMessage();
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

  bool Write(const ZeroCopyMessage& /*message*/) override { return false; }
  void CloseWriting() override {}
  absl::StatusOr<ZeroCopyMessage> Read(const Message& /*prototype*/) override { return cause_; }
  void Cancel() override {}

 private:
  const absl::Status cause_;
};

// A stream that a forked child cannot touch.
class ParentsStream final : public MessageStream {
 public:
  explicit ParentsStream(std::shared_ptr<MessageStream> stream)
      : stream_(LeftToParent(std::move(stream))) {}

  bool Write(const ZeroCopyMessage& message) override {
    return CheckNotForked().ok() && stream_->Write(message);
  }
  void CloseWriting() override {
    if (CheckNotForked().ok()) stream_->CloseWriting();
  }
  absl::StatusOr<ZeroCopyMessage> Read(const Message& prototype) override {
    OCULA_RETURN_IF_ERROR(CheckNotForked());
    return stream_->Read(prototype);
  }
  void Cancel() override {
    if (CheckNotForked().ok()) stream_->Cancel();
  }
  bool has_restarted() const override { return stream_->has_restarted(); }

 private:
  const std::shared_ptr<MessageStream> stream_;
};

}  // namespace

struct Channel::Attempt {
  std::string method;
  const Message* reply_prototype = nullptr;
  absl::Time deadline;
  bool is_first = true;
  bool was_connected = false;  // Sending sets it.
};

Channel::Channel(const ClientOptions& options)
    : options_(WithEnvironment(options)), id_(NewClientId()), replicas_(Connect(options_)) {
  if (!replicas_.ok() || options_.shm_socket == "off") return;
  // Whoever gives a list wants calls spread over it.
  const bool is_list = (*replicas_)->size() > 1;
  if (is_list && options_.shm_socket.empty()) return;
  const auto ask = std::bind_front(&Channel::AskForOffer, WithoutRetries());
  shared_memory_ = LeftToParent(std::make_shared<SharedMemory>(options_.shm_socket, ask));
  if (!is_list) shm_connections_ = LeftToParent(std::make_shared<ShmConnectionPool>());
}

absl::StatusOr<v1::OfferSharedMemoryResponse> Channel::AskForOffer(absl::Time until) const {
  const auto request = OfferRequestFor(options_.address);
  if (request->addresses().empty()) return v1::OfferSharedMemoryResponse();
  OCULA_ASSIGN_OR_RETURN(
      const ZeroCopyMessage reply,
      Call("/ocula.v1.OculaService/OfferSharedMemory", request,
           v1::OfferSharedMemoryResponse::default_instance(), until - absl::Now()));
  return *wire::ZeroCopy<v1::OfferSharedMemoryResponse>(reply);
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
  return shared_memory_ != nullptr && CheckNotForked().ok() ? shared_memory_->Allocate(bytes)
                                                            : AllocateBytes(bytes);
}

absl::Status Channel::CheckUsable() const {
  OCULA_RETURN_IF_ERROR(CheckNotForked());
  OCULA_RETURN_IF_ERROR(replicas_.status());
  return CheckMetadata("log_id", options_.log_id);
}

Ending Channel::SendByGrpc(Outgoing call, bool& was_connected) const {
  const Replicas::Choice choice = (*replicas_)->Choose(call.deadline);
  was_connected = choice.is_connected;
  call.metadata.emplace_back(wire::kRequestBytesKey, absl::StrCat(call.request_bytes));
  const bool is_bulk = call.request_bytes >= kLeastBytesForChunks;
  if (is_bulk) call.metadata.emplace_back(wire::kChunkedReplyKey, "1");
  grpc::ClientContext context;
  Describe(context, call.metadata);
  if (call.deadline != absl::InfiniteFuture())
    context.set_deadline(absl::ToChronoTime(call.deadline));
  return (is_bulk ? CallInChunks : CallUnary)(choice.channel, context, call);
}

absl::StatusOr<ZeroCopyMessage> Channel::Send(Attempt& attempt, const ZeroCopyMessage& request,
                                              SharedRegion* region) const {
  OCULA_ASSIGN_OR_RETURN(wire::Rope bytes, Serialize(request));
  const auto size = static_cast<size_t>(bytes.size());
  Outgoing call{.method = attempt.method,
                .metadata = IdentityOf(options_, id_),
                .request = std::move(bytes).TakePieces(),
                .request_bytes = size,
                .reply_prototype = attempt.reply_prototype,
                .deadline = attempt.deadline};
  const bool may_skip_grpc = region != nullptr && shm_connections_ != nullptr;
  // After a refusal, another replica may be the one to ask.
  std::optional<Ending> ending =
      may_skip_grpc && attempt.is_first ? shm_connections_->Call(call, *region) : std::nullopt;
  attempt.was_connected = ending.has_value();
  if (!ending) {
    ending = SendByGrpc(std::move(call), attempt.was_connected);
    if (may_skip_grpc && ending->reply.ok()) region->Vouch();
  }
  if (ending->reply.ok()) return std::move(ending->reply);
  return Explain(ending->reply.status(), ending->trailers, options_);
}

absl::StatusOr<ZeroCopyMessage> Channel::SendShared(Attempt& attempt,
                                                    const ZeroCopyMessage& request) const {
  OCULA_ASSIGN_OR_RETURN(const auto staged, shared_memory_->Stage(request, attempt.deadline));
  absl::StatusOr<ZeroCopyMessage> reply = Send(attempt, staged->request(), staged->region());
  if (reply.ok()) {
    OCULA_RETURN_IF_ERROR(staged->Settle(*reply));
  } else if (IsRefusal(reply.status())) {
    staged->Free();
  }
  return reply;
}

absl::StatusOr<ZeroCopyMessage> Channel::Call(const std::string& method,
                                              const ZeroCopyMessage& request,
                                              const Message& reply_prototype,
                                              absl::Duration timeout) const {
  OCULA_RETURN_IF_ERROR(CheckUsable());
  Retries retries(options_.retries, (*replicas_)->size());
  for (Attempt attempt{method, &reply_prototype, absl::Now() + timeout};;
       attempt.is_first = false) {
    absl::StatusOr<ZeroCopyMessage> reply = shared_memory_ != nullptr && retries.shares_memory()
                                                ? SendShared(attempt, request)
                                                : Send(attempt, request, /*region=*/nullptr);
    if (reply.ok()) return reply;
    const std::optional<absl::Duration> pause =
        retries.PauseAfter(reply.status(), attempt.was_connected, attempt.deadline - absl::Now());
    if (!pause) return reply;
    absl::SleepFor(*pause);
  }
}

Leg Channel::OpenLeg(const char* method, const ZeroCopyMessage& first, Requests requests,
                     bool shares_memory) const {
  const absl::StatusOr<grpc::ByteBuffer> bytes = ToBuffer(first);
  if (!bytes.ok()) return {std::make_unique<FailedStream>(bytes.status())};
  const bool is_only = requests == Requests::kOne;
  const auto [channel, was_connected] = (*replicas_)->Choose(absl::InfiniteFuture());
  auto stream = std::make_unique<GrpcStream>(
      channel, method, options_, id_, is_only ? std::optional(bytes->Length()) : std::nullopt);
  stream->Write(bytes);
  if (is_only) stream->CloseWriting();
  if (!shares_memory || shared_memory_ == nullptr) return {std::move(stream), was_connected};
  return {std::make_unique<SharingStream>(std::move(stream), shared_memory_, IsLive(first)),
          was_connected};
}

std::unique_ptr<MessageStream> Channel::Open(const char* method, const ZeroCopyMessage& first,
                                             Requests requests) const {
  if (absl::Status usable = CheckUsable(); !usable.ok()) {
    return std::make_unique<FailedStream>(std::move(usable));
  }
  if (requests == Requests::kOne)
    return std::make_unique<ParentsStream>(
        OpenLeg(method, first, requests, /*shares_memory=*/false).stream);
  const auto open = [self = *this, method](const ZeroCopyMessage& opening, bool shares_memory) {
    return self.OpenLeg(method, opening, Requests::kFrames, shares_memory);
  };
  return std::make_unique<ParentsStream>(
      NewResumingStream(open, first, Retries(options_.retries, (*replicas_)->size()),
                        requests == Requests::kRestartableFrames));
}

}  // namespace ocula
