#include "server/rpc/compute.h"

namespace ocula::server {
namespace {

// Sending a lone small reply holds the device's thread up no longer than waking another would.
bool IsQuickToSend(const engine::JobResult& result) {
  constexpr int64_t kMostBytes = 64 << 10;
  int64_t bytes = 0;
  for (const Tensor& tensor : result.tensors) bytes += tensor.spec().bytes();
  return result.report.batch_size == 1 && bytes <= kMostBytes;
}

struct ComputeHandler {
  void Run(const std::shared_ptr<Call>& call, const std::shared_ptr<const Message>& request) const {
    absl::StatusOr<Conversion> conversion = operation.convert(request);
    if (!conversion.ok()) return call->Finish(conversion.status());
    const auto on_done = [this, call, respond = std::move(conversion->respond)](
                             absl::StatusOr<engine::JobResult> result) {
      if (!result.ok()) return call->Finish(result.status());
      const bool is_quick = IsQuickToSend(*result);
      auto reply = [this, call, respond, done = *std::move(result)] {
        record(done.report);
        if (call->cancelled()) return call->Finish(absl::CancelledError());
        call->Reply(*respond(done));
      };
      is_quick ? reply() : call->Post(std::move(reply));
    };
    engine.Submit({.planner = std::move(conversion->planner),
                   .on_done = on_done,
                   .deadline = call->deadline(),
                   .is_cancelled = [call] { return call->cancelled(); }});
  }

  Operation operation;
  engine::Engine& engine;
  std::function<void(const Report&)> record;
};

}  // namespace

Route ComputeRoute(const Operation& operation, engine::Engine& engine,
                   std::function<void(const Report&)> record) {
  // The route owns the handler, and the transport keeps routes until every call is gone.
  const auto handler =
      std::make_shared<const ComputeHandler>(ComputeHandler{operation, engine, std::move(record)});
  const auto read_and_run = [handler](const std::shared_ptr<Call>& call) {
    ReadRequest(call, [handler, call](const auto& request) { handler->Run(call, request); });
  };
  return {.method = operation.method, .handler = read_and_run, .is_full = [&engine] {
            return engine.full();
          }};
}

}  // namespace ocula::server
