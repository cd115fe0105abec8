// A gRPC service that moves the bytes that Ocula would, and computes nothing: the baseline of the
// scenarios in bench/served. It is written as a quick service usually is, with generated messages
// and a completion queue for each core. It listens on a free loopback port, until it is killed.
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/async_unary_call.h>

#include <algorithm>
#include <iostream>
#include <thread>

#include "common/wire/report.h"
#include "ocula/v1/flow.pb.h"
#include "ocula/v1/match.pb.h"
#include "ocula/v1/morphology.pb.h"

namespace ocula::bench {
namespace {

constexpr int kListenersPerQueue = 16;

// For types of four bytes.
void WriteZeros(v1::ElementType type, std::initializer_list<int64_t> shape, v1::Tensor& tensor) {
  tensor.set_element_type(type);
  size_t bytes = 4;
  for (const int64_t extent : shape) {
    tensor.add_shape(extent);
    bytes *= extent;
  }
  tensor.mutable_data()->resize(bytes);
}

int64_t Extent(const v1::Tensor& tensor, int axis) {
  return axis < tensor.shape_size() ? tensor.shape(axis) : 0;
}

void Answer(v1::MorphologyRequest& request, v1::MorphologyResponse& response) {
  response.mutable_image()->Swap(request.mutable_image());
}

void Answer(const v1::FlowRequest& request, v1::FlowResponse& response) {
  WriteZeros(v1::ELEMENT_TYPE_FLOAT32, {Extent(request.first(), 0), Extent(request.first(), 1), 2},
             *response.mutable_result()->mutable_flow());
}

void Answer(const v1::MatchRequest& request, v1::MatchResponse& response) {
  const int64_t count = Extent(request.query(), 0) * std::max(request.options().k(), 1);
  v1::Matches& matches = *response.mutable_matches();
  for (v1::Tensor* list : {matches.mutable_query(), matches.mutable_image(), matches.mutable_row()})
    WriteZeros(v1::ELEMENT_TYPE_INT32, {count}, *list);
  WriteZeros(v1::ELEMENT_TYPE_FLOAT32, {count}, *matches.mutable_distance());
}

// What gRPC's generator would write.
class Service final : public grpc::Service {
 public:
  enum Method { kMorphology, kFlow, kMatch };

  Service() {
    Add(kMorphology, "/ocula.v1.OculaService/Morphology");
    Add(kFlow, "/ocula.v1.OculaService/Flow");
    Add(kMatch, "/ocula.v1.OculaService/Match");
  }

  using grpc::Service::RequestAsyncUnary;

 private:
  void Add(Method method, const char* path) {
    AddMethod(
        new grpc::internal::RpcServiceMethod(path, grpc::internal::RpcMethod::NORMAL_RPC, nullptr));
    MarkMethodAsync(method);
  }
};

// A tag of a completion queue.
class Pending {
 public:
  virtual ~Pending() = default;
  virtual void Advance(bool ok) = 0;
};

// Waits for a caller, answers it, and deletes itself.
template <typename Request, typename Response, Service::Method kMethod>
class UnaryCall final : public Pending {
 public:
  UnaryCall(Service& service, grpc::ServerCompletionQueue& queue)
      : service_(service), queue_(queue) {
    service.RequestAsyncUnary(kMethod, &context_, &request_, &writer_, &queue, &queue, tag());
  }

  void Advance(bool ok) override {
    if (!ok || std::exchange(answered_, true)) {
      delete this;
      return;
    }
    new UnaryCall(service_, queue_);
    Response response;
    Answer(request_, response);
    wire::WriteReport({.device = "baseline", .batch_size = 1}, *response.mutable_report());
    writer_.Finish(response, grpc::Status::OK, tag());
  }

 private:
  Pending* tag() { return this; }

  Service& service_;
  grpc::ServerCompletionQueue& queue_;
  grpc::ServerContext context_;
  Request request_;
  grpc::ServerAsyncResponseWriter<Response> writer_{&context_};
  bool answered_ = false;
};

void Serve(Service& service, grpc::ServerCompletionQueue& queue) {
  for (int i = 0; i < kListenersPerQueue; ++i) {
    new UnaryCall<v1::MorphologyRequest, v1::MorphologyResponse, Service::kMorphology>(service,
                                                                                       queue);
    new UnaryCall<v1::FlowRequest, v1::FlowResponse, Service::kFlow>(service, queue);
    new UnaryCall<v1::MatchRequest, v1::MatchResponse, Service::kMatch>(service, queue);
  }
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) static_cast<Pending*>(tag)->Advance(ok);
}

int Main() {
  grpc::EnableDefaultHealthCheckService(true);
  Service service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.RegisterService(&service).SetMaxReceiveMessageSize(-1).AddListeningPort(
      "127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(
      std::max(std::thread::hardware_concurrency(), 1U));
  for (auto& queue : queues) queue = builder.AddCompletionQueue();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) return EXIT_FAILURE;

  std::vector<std::jthread> threads;
  threads.reserve(queues.size());
  for (const auto& queue : queues) threads.emplace_back(Serve, std::ref(service), std::ref(*queue));
  std::cerr << "listening on 127.0.0.1:" << port << "\n";
  server->Wait();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace ocula::bench

int main() { return ocula::bench::Main(); }
