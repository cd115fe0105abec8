#include "client/cpp/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/sync_stream.h>

#include <limits>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "common/status.h"

namespace ocula {
namespace {

using google::protobuf::Message;

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // The default backoff grows to two minutes, long after a restarted server is back.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A web proxy in the environment cannot reach this machine's loopback.
  if (address.starts_with("127.") || address.starts_with("localhost:") ||
      address.starts_with("[::1]")) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

absl::Status ToStatus(const grpc::Status& status, const grpc::ClientContext& context,
                      const std::string& address) {
  if (status.ok()) return absl::OkStatus();
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto reason = trailers.find({kReasonKey.data(), kReasonKey.size()});
      reason != trailers.end()) {
    return WithReason({code, status.error_message()},
                      {reason->second.data(), reason->second.size()});
  }
  if (code != absl::StatusCode::kUnavailable) return {code, status.error_message()};
  return absl::UnavailableError(absl::StrCat("cannot reach an Ocula server at ", address,
                                             "; is ocula-server running there? (",
                                             status.error_message(), ")"));
}

// Text that is not UTF-8 would be sent, and make the whole message unreadable.
absl::Status CheckText(const Message& message) {
  using google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->type() == FieldDescriptor::TYPE_STRING && !field->is_repeated()) {
      const std::string text = reflection.GetString(message, field);
      if (!google::protobuf::internal::IsStructurallyValidUTF8(text)) {
        return Invalid(field->name(), " is \"", absl::CHexEscape(text), "\"; it must be UTF-8");
      }
    } else if (field->type() == FieldDescriptor::TYPE_MESSAGE && field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        OCULA_RETURN_IF_ERROR(CheckText(reflection.GetRepeatedMessage(message, field, i)));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSendable(const Message& request) {
  const size_t bytes = request.ByteSizeLong();
  if (bytes <= std::numeric_limits<int32_t>::max()) return CheckText(request);
  return Exhausted("the request takes ", bytes, " bytes; no message may pass 2 GiB");
}

class GrpcStream final : public MessageStream {
 public:
  GrpcStream(grpc::Channel& channel, const char* method, std::string address)
      : address_(std::move(address)),
        stream_(grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
            &channel, {method, grpc::internal::RpcMethod::BIDI_STREAMING}, &context_)) {}

  bool Write(const Message& message) override {
    const std::lock_guard lock(writing_);
    if (closed_) return false;
    unsent_ = CheckSendable(message);
    if (unsent_.ok()) return stream_->Write(message);
    closed_ = true;
    Cancel();
    return false;
  }

  void CloseWriting() override {
    const std::lock_guard lock(writing_);
    if (!std::exchange(closed_, true)) stream_->WritesDone();
  }

  absl::StatusOr<bool> Read(Message& message) override {
    if (!end_ && stream_->Read(&message)) return true;
    if (!end_) {
      // The call is over, so a write that is under way returns soon.
      const std::lock_guard lock(writing_);
      closed_ = true;
      const absl::Status status = ToStatus(stream_->Finish(), context_, address_);
      end_ = unsent_.ok() ? status : unsent_;
    }
    OCULA_RETURN_IF_ERROR(*end_);
    return false;
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  const std::string address_;
  grpc::ClientContext context_;  // Its destructor cancels the call.
  const std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream_;
  std::optional<absl::Status> end_;

  std::mutex writing_;
  bool closed_ = false;
  absl::Status unsent_;
};

}  // namespace

Channel::Channel(std::string address) : address_(std::move(address)), channel_(Connect(address_)) {}

absl::Status Channel::Call(const std::string& method, const Message& request, Message& response,
                           absl::Duration timeout) const {
  OCULA_RETURN_IF_ERROR(CheckSendable(request));
  grpc::ClientContext context;
  if (timeout != absl::InfiniteDuration())
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  // This is what generated stubs call.
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), {method.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response);
  return ToStatus(status, context, address_);
}

std::unique_ptr<MessageStream> Channel::Open(const char* method) const {
  return std::make_unique<GrpcStream>(*channel_, method, address_);
}

}  // namespace ocula
