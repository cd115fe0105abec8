#include "server/rpc/compute.h"

#include "common/status.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {
namespace {

// Sending a lone small reply holds the device's thread up no longer than waking another would.
bool IsQuickToSend(const engine::JobResult& result, const Delivery& delivery) {
  constexpr int64_t kMostBytes = 64 << 10;
  int64_t bytes = 0;
  for (const Tensor& tensor : result.tensors) {
    if (!engine::LiesIn(tensor, delivery.destination())) bytes += tensor.spec().bytes();
  }
  return result.report.batch_size == 1 && bytes <= kMostBytes;
}

struct ComputeSetting {
  Operation operation;
  engine::Engine& engine;
  TensorIo& tensor_io;
  std::function<void(const Report&)> record;
};

// One call, from its job's submission to its reply.
struct Computation : std::enable_shared_from_this<Computation> {
  Computation(const ComputeSetting& its_setting, std::shared_ptr<AdmittedCall> its_call,
              Delivery its_delivery, decltype(Conversion::respond) its_respond, engine::Run its_run)
      : setting(its_setting),
        call(std::move(its_call)),
        delivery(std::move(its_delivery)),
        respond(std::move(its_respond)),
        run(std::move(its_run)) {}

  void Submit() {
    engine::Job job = run.FirstJob();
    job.on_done = std::bind_front(&Computation::OnDone, shared_from_this());
    job.context = call->context();
    setting.engine.Submit(std::move(job));
  }

  void OnDone(absl::StatusOr<engine::JobResult> result) {
    if (!result.ok()) return call->Finish(result.status());
    if (IsQuickToSend(*result, delivery)) return Answer(*std::move(result));
    call->Post([self = shared_from_this(), done = *std::move(result)]() mutable {
      self->Answer(std::move(done));
    });
  }

  void Answer(engine::JobResult result) {
    if (absl::Status kept = delivery.Borrow(result.tensors); !kept.ok()) return call->Finish(kept);
    reserved = std::move(result.reserved);
    run.Absorb(std::move(result));
    setting.tensor_io.Finish(
        call, std::move(run),
        [self = shared_from_this()](const TensorIo::Finished& finished) { self->Reply(finished); });
  }

  void Reply(const TensorIo::Finished& finished) const {
    if (!finished.outputs.ok()) return call->Finish(finished.outputs.status());
    setting.record(finished.report);
    if (call->cancelled()) return call->Finish(absl::CancelledError());
    std::vector<Lease> held = finished.reserved;
    held.push_back(reserved);
    delivery.Reply(call, respond(*finished.outputs, finished.report), std::move(held));
  }

  // The route owns it, and the transport keeps routes until every call is gone.
  const ComputeSetting& setting;
  const std::shared_ptr<AdmittedCall> call;
  const Delivery delivery;
  const decltype(Conversion::respond) respond;
  engine::Run run;
  Lease reserved;
};

}  // namespace

ServiceRoute ComputeRoute(const Operation& operation, engine::Engine& engine, TensorIo& tensor_io,
                          std::function<void(const Report&)> record) {
  const auto start = [setting = ComputeSetting{operation, engine, tensor_io, std::move(record)}](
                         const std::shared_ptr<AdmittedCall>& call,
                         const wire::ZeroCopyMessage& request, const Delivery& delivery) {
    OCULA_ASSIGN_OR_RETURN(
        Conversion conversion,
        setting.operation.convert(request, setting.tensor_io.ServicesFor(*call)));
    OCULA_ASSIGN_OR_RETURN(
        engine::Run run,
        engine::Run::Begin(std::move(conversion.graph), conversion.inputs, delivery.destination(),
                           std::move(conversion.reductions)));
    std::make_shared<Computation>(setting, call, delivery, std::move(conversion.respond),
                                  std::move(run))
        ->Submit();
    return absl::OkStatus();
  };
  ServiceRoute route = OneRequestRoute(operation.method, tensor_io, start);
  route.is_full_for = std::bind_front(&engine::Engine::IsFullFor, &engine);
  return route;
}

}  // namespace ocula::server
