#include "ocula/client.h"

#include <google/protobuf/wrappers.pb.h>

#include <cstdlib>

#include "absl/time/clock.h"
#include "client/cpp/channel.h"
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

// Results view the reply's bytes, so they share it.
template <typename Response>
absl::StatusOr<std::shared_ptr<const Response>> Call(const Channel& channel, const char* method,
                                                     const google::protobuf::Message& request,
                                                     absl::Duration timeout) {
  auto response = std::make_shared<Response>();
  OCULA_RETURN_IF_ERROR(
      channel.Call(absl::StrCat("/ocula.v1.OculaService/", method), request, *response, timeout));
  return response;
}

absl::StatusOr<Tensor> ViewResult(const v1::Tensor& message, std::shared_ptr<const void> reply) {
  absl::StatusOr<Tensor> tensor = wire::ViewTensor(message, "a tensor", std::move(reply));
  if (tensor.ok()) return tensor;
  return absl::InternalError(absl::StrCat("the reply is malformed: ", tensor.status().message()));
}

absl::StatusOr<std::vector<DescriptorMatch>> ReadMatches(const v1::Matches& message) {
  OCULA_ASSIGN_OR_RETURN(const Tensor query_list, ViewResult(message.query(), nullptr));
  OCULA_ASSIGN_OR_RETURN(const Tensor image_list, ViewResult(message.image(), nullptr));
  OCULA_ASSIGN_OR_RETURN(const Tensor row_list, ViewResult(message.row(), nullptr));
  OCULA_ASSIGN_OR_RETURN(const Tensor distance_list, ViewResult(message.distance(), nullptr));
  const auto queries = query_list.ToVector<int32_t>();
  const auto images = image_list.ToVector<int32_t>();
  const auto rows = row_list.ToVector<int32_t>();
  const auto distances = distance_list.ToVector<float>();
  const size_t count = queries.size();
  if (images.size() != count || rows.size() != count || distances.size() != count) {
    return absl::InternalError("the reply is malformed: its lists differ in length");
  }
  std::vector<DescriptorMatch> matches(count);
  for (size_t i = 0; i < count; ++i) matches[i] = {queries[i], images[i], rows[i], distances[i]};
  return matches;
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
                                        const FlowOptions& options,
                                        const std::optional<Tensor>& initial_flow) const {
  v1::FlowRequest request;
  wire::WriteTensor(first, *request.mutable_first());
  wire::WriteTensor(second, *request.mutable_second());
  if (initial_flow) wire::WriteTensor(*initial_flow, *request.mutable_initial_flow());
  WriteOptions(options, *request.mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::FlowResponse>(*channel_, "Flow", request, timeout_));
  FlowResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.flow, ViewResult(reply->flow(), reply));
  return result;
}

absl::StatusOr<MatchResult> Client::Match(const Tensor& query, const std::vector<Tensor>& train,
                                          const MatchOptions& options) const {
  v1::MatchRequest request;
  wire::WriteTensor(query, *request.mutable_query());
  for (const Tensor& image : train) wire::WriteTensor(image, *request.add_train());
  WriteOptions(options, *request.mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::MatchResponse>(*channel_, "Match", request, timeout_));
  MatchResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.matches, ReadMatches(reply->matches()));
  return result;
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
  if (options.sum) {
    OCULA_ASSIGN_OR_RETURN(result.sum, ViewResult(reply->sum(), reply));
  }
  if (options.squared) {
    OCULA_ASSIGN_OR_RETURN(result.sqsum, ViewResult(reply->squared_sum(), reply));
  }
  return result;
}

absl::StatusOr<ServerInfo> Client::Info() const {
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::GetServerInfoResponse>(*channel_, "GetServerInfo",
                                                         v1::GetServerInfoRequest(), timeout_));
  const v1::Limits& limits = reply->limits();
  ServerInfo info{.version = reply->version(),
                  .limits = {limits.max_message_bytes(), limits.max_pixels(),
                             limits.max_batch_size(), limits.max_queue_size()}};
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
