#include "client/cpp/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include <limits>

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

}  // namespace

Channel::Channel(std::string address) : address_(std::move(address)), channel_(Connect(address_)) {}

absl::Status Channel::Call(const std::string& method, const Message& request, Message& response,
                           absl::Duration timeout) const {
  if (const size_t bytes = request.ByteSizeLong(); bytes > std::numeric_limits<int32_t>::max()) {
    return Exhausted("the request takes ", bytes, " bytes; no message may pass 2 GiB");
  }
  grpc::ClientContext context;
  if (timeout != absl::InfiniteDuration())
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  // This is what generated stubs call.
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), {method.c_str(), grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response);
  return ToStatus(status, context, address_);
}

}  // namespace ocula
