#include "ocula/client.h"

#include <google/protobuf/wrappers.pb.h>

#include <cstdlib>

#include "absl/time/clock.h"
#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/status.h"
#include "common/wire/report.h"
#include "common/wire/tensor.h"

namespace ocula {
namespace {

std::string AddressOrDefault(const std::string& address) {
  if (!address.empty()) return address;
  const char* from_environment = std::getenv("OCULA_SERVER");
  return from_environment != nullptr && *from_environment != '\0' ? from_environment
                                                                  : "127.0.0.1:50051";
}

// The two flow methods' requests have the same fields.
template <typename Request, typename Response, typename Options>
absl::StatusOr<FlowResult> CallFlow(const Channel& channel, const char* method,
                                    absl::Duration timeout, const Tensor& first,
                                    const Tensor& second, const Options& options,
                                    const FlowResultOptions& result,
                                    const std::optional<Tensor>& initial_flow) {
  Request request;
  wire::WriteTensor(first, *request.mutable_first());
  wire::WriteTensor(second, *request.mutable_second());
  if (initial_flow) wire::WriteTensor(*initial_flow, *request.mutable_initial_flow());
  WriteOptions(options, *request.mutable_options());
  WriteOptions(result, *request.mutable_result());
  OCULA_ASSIGN_OR_RETURN(const auto reply, Call<Response>(channel, method, request, timeout));
  return ReadFlowResult(reply->report(), reply->result(), reply);
}

// The health messages are one string and one enum, both field 1, and so are these wrappers. Using
// them spares programs a second copy of health.proto, which would clash with their own.
absl::Status CheckHealth(const Channel& channel, absl::Duration timeout) {
  constexpr int kServing = 1;
  google::protobuf::Int32Value status;
  OCULA_RETURN_IF_ERROR(channel.Call("/grpc.health.v1.Health/Check",
                                     google::protobuf::StringValue(), status, timeout));
  if (status.value() == kServing) return absl::OkStatus();
  return Unavailable(kNotReady, absl::StrCat("the server at ", channel.address(), " is not ready"));
}

}  // namespace

Client::Client(const ClientOptions& options)
    : channel_(std::make_shared<Channel>(AddressOrDefault(options.address))),
      timeout_(options.timeout) {}

const std::string& Client::address() const { return channel_->address(); }

Client Client::WithTimeout(absl::Duration timeout) const {
  Client copy = *this;
  copy.timeout_ = timeout;
  return copy;
}

absl::StatusOr<FlowResult> Client::Flow(const Tensor& first, const Tensor& second,
                                        const FlowOptions& options, const FlowResultOptions& result,
                                        const std::optional<Tensor>& initial_flow) const {
  return CallFlow<v1::FlowRequest, v1::FlowResponse>(*channel_, "Flow", timeout_, first, second,
                                                     options, result, initial_flow);
}

absl::StatusOr<FlowResult> Client::BlockFlow(const Tensor& first, const Tensor& second,
                                             const BlockFlowOptions& options,
                                             const FlowResultOptions& result,
                                             const std::optional<Tensor>& initial_flow) const {
  return CallFlow<v1::BlockFlowRequest, v1::BlockFlowResponse>(
      *channel_, "BlockFlow", timeout_, first, second, options, result, initial_flow);
}

FlowStream Client::OpenFlowStream(const FlowStreamOptions& options) const {
  v1::FlowStreamRequest request;
  WriteOptions(options, *request.mutable_options());
  std::unique_ptr<MessageStream> stream = channel_->Open("/ocula.v1.OculaService/FlowStream");
  stream->Write(request);
  return FlowStream(std::move(stream));
}

absl::StatusOr<MorphologyResult> Client::Morphology(const Tensor& image,
                                                    const MorphologyOptions& options) const {
  v1::MorphologyRequest request;
  wire::WriteTensor(image, *request.mutable_image());
  WriteOptions(options, *request.mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::MorphologyResponse>(*channel_, "Morphology", request, timeout_));
  MorphologyResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.image, ViewResult(reply->image(), reply));
  return result;
}

absl::StatusOr<IntegralResult> Client::Integral(const Tensor& image,
                                                const IntegralOptions& options) const {
  v1::IntegralRequest request;
  wire::WriteTensor(image, *request.mutable_image());
  WriteOptions(options, *request.mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::IntegralResponse>(*channel_, "Integral", request, timeout_));
  IntegralResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.sum, ViewResult(reply->sum(), reply));
  OCULA_ASSIGN_OR_RETURN(result.sqsum, ViewResult(reply->squared_sum(), reply));
  OCULA_ASSIGN_OR_RETURN(result.tilted, ViewResult(reply->tilted_sum(), reply));
  const v1::RectangleStatistics& statistics = reply->rectangles();
  OCULA_ASSIGN_OR_RETURN(result.rectangles.sum, ViewResult(statistics.sum(), reply));
  OCULA_ASSIGN_OR_RETURN(result.rectangles.mean, ViewResult(statistics.mean(), reply));
  OCULA_ASSIGN_OR_RETURN(result.rectangles.variance, ViewResult(statistics.variance(), reply));
  return result;
}

absl::StatusOr<ServerInfo> Client::Info() const {
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::GetServerInfoResponse>(*channel_, "GetServerInfo",
                                                         v1::GetServerInfoRequest(), timeout_));
  const v1::Limits& limits = reply->limits();
  ServerInfo info{
      .version = reply->version(),
      .limits = {limits.max_message_bytes(), limits.max_pixels(), limits.max_batch_size(),
                 limits.max_queue_size(), wire::ReadDuration(limits.stream_idle_timeout())}};
  for (const v1::Device& device : reply->devices()) {
    info.devices.push_back({.index = device.index(),
                            .name = device.name(),
                            .is_gpu = device.kind() == v1::DEVICE_KIND_GPU,
                            .platform = device.platform(),
                            .driver_version = device.driver_version(),
                            .memory_bytes = device.memory_bytes(),
                            .supports_float64 = device.supports_float64(),
                            .ready = device.ready(),
                            .max_request_bytes = device.max_request_bytes()});
  }
  return info;
}

absl::Status Client::CheckReady(absl::Duration wait) const {
  constexpr absl::Duration kProbeTimeout = absl::Seconds(5);
  const absl::Time deadline = absl::Now() + wait;
  while (true) {
    absl::Status status = CheckHealth(*channel_, std::min(timeout_, kProbeTimeout));
    if (status.ok() || absl::Now() >= deadline) return status;
    absl::SleepFor(absl::Milliseconds(50));
  }
}

}  // namespace ocula
