// The other half of the baseline: a caller with generated messages and gRPC's default settings, as
// a stock client has them.
//
//   ocula-baseline-caller ADDRESS WIDTH HEIGHT SECONDS
//
// It asks for the flow between two grey frames. As `ocula load` does, it compares each result with
// the first, outside its time. It prints the median milliseconds, leaving out the first fifth of
// the run.
#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <span>
#include <vector>

#include "ocula/v1/flow.pb.h"

namespace ocula::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Setting {
  std::string address;
  int width = 0;
  int height = 0;
  Seconds duration;
  Clock::time_point start = Clock::now();
};

void WriteFrame(const Setting& setting, const std::string& pixels, v1::Tensor& frame) {
  frame.set_element_type(v1::ELEMENT_TYPE_UINT8);
  frame.add_shape(setting.height);
  frame.add_shape(setting.width);
  frame.set_data(pixels);
}

// Each call's time, or nothing if one failed.
std::vector<Seconds> Call(const Setting& setting) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel =
      grpc::CreateCustomChannel(setting.address, grpc::InsecureChannelCredentials(), arguments);
  const std::string pixels(static_cast<size_t>(setting.width) * setting.height, 'x');
  std::vector<Seconds> times;
  std::string first;
  for (auto sent = Clock::now(); sent < setting.start + setting.duration; sent = Clock::now()) {
    v1::FlowRequest request;
    WriteFrame(setting, pixels, *request.mutable_first());
    WriteFrame(setting, pixels, *request.mutable_second());
    v1::FlowResponse response;
    grpc::ClientContext context;
    const grpc::Status status = grpc::internal::BlockingUnaryCall<v1::FlowRequest, v1::FlowResponse,
                                                                  google::protobuf::MessageLite,
                                                                  google::protobuf::MessageLite>(
        channel.get(), {"/ocula.v1.OculaService/Flow", grpc::internal::RpcMethod::NORMAL_RPC},
        &context, request, &response);
    const Clock::time_point ended = Clock::now();
    if (ended > setting.start + setting.duration / 5 && ended < setting.start + setting.duration)
      times.emplace_back(ended - sent);
    const std::string& flow = response.result().flow().data();
    if (first.empty()) first = flow;
    if (!status.ok() || flow.size() != 8 * pixels.size() || flow != first) return {};
  }
  return times;
}

int Main(std::span<char*> arguments) {
  if (arguments.size() != 5) return EXIT_FAILURE;
  std::vector<Seconds> times = Call({arguments[1], std::stoi(arguments[2]), std::stoi(arguments[3]),
                                     Seconds(std::stod(arguments[4]))});
  if (times.empty()) return EXIT_FAILURE;
  std::ranges::sort(times);
  std::cout << 1000 * times[times.size() / 2].count() << "\n";
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace ocula::bench

// NOLINTNEXTLINE(bugprone-exception-escape): only a program of ours gives it numbers.
int main(int argc, char** argv) { return ocula::bench::Main({argv, static_cast<size_t>(argc)}); }
