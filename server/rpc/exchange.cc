#include "server/rpc/exchange.h"

#include <algorithm>
#include <thread>

#include "common/status.h"
#include "common/wire/enum.h"

namespace ocula::server {
namespace {

constexpr int kWaitingThreads = 64;
// Of the bytes that the host may hold, the part that may be pinned results.
constexpr int kLendingShare = 16;

int CoreCount() { return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U)); }

// The parts of a request that need work.
struct Survey {
  std::vector<v1::Tensor*> shared;
  std::vector<v1::Tensor*> encoded;
  std::vector<v1::Tensor*> stored;
};

absl::StatusOr<Survey> SurveyOf(wire::Message& request) {
  Survey survey;
  for (wire::Message* part : wire::PartsOf(request)) {
    if (const auto& unknown = part->GetReflection()->GetUnknownFields(*part); !unknown.empty()) {
      return absl::UnimplementedError(absl::StrCat(
          "the request sets field ", unknown.field(0).number(), " of ", part->GetTypeName(),
          ", which this server (" OCULA_VERSION ") does not know"));
    }
    if (part->GetDescriptor() != v1::Tensor::descriptor()) continue;
    auto* tensor = static_cast<v1::Tensor*>(part);
    if (tensor->has_page() && !tensor->has_encoded())
      return Invalid("a tensor has page set, which only an encoded one may");
    if (tensor->has_shared()) survey.shared.push_back(tensor);
    if (tensor->has_encoded()) survey.encoded.push_back(tensor);
    if (tensor->has_stored()) survey.stored.push_back(tensor);
  }
  return survey;
}

const v1::Output& OutputOf(const wire::Message& request) {
  const auto* field = wire::OutputField(request);
  if (field == nullptr) return v1::Output::default_instance();
  return static_cast<const v1::Output&>(request.GetReflection()->GetMessage(request, field));
}

}  // namespace

Exchange::Exchange(const Regions& regions, Store& store, Admission& admission,
                   const engine::Limits& limits, Services services)
    : regions_(regions),
      admission_(admission),
      fetcher_(regions, store, admission, limits),
      lender_(admission.limits().max_host_bytes / kLendingShare),
      services_(std::move(services)),
      codecs_({CoreCount(), admission.limits().max_waiting_reads}),
      waiters_({kWaitingThreads, admission.limits().max_waiting_reads}) {}

Admission::Lease Exchange::Count(const std::vector<Tensor>& results) {
  int64_t bytes = 0;
  for (const Tensor& result : results) bytes += result.spec().bytes();
  return admission_.Count(bytes);
}

absl::StatusOr<Delivery> Exchange::DeliveryFor(const v1::Output& output) {
  v1::Encoding encoding = v1::ENCODING_RAW;
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(output.encoding(), "output.encoding", encoding));
  Delivery::Shared shared{output.shared()};
  if (output.has_shared()) {
    const v1::SharedRange& range = output.shared();
    OCULA_ASSIGN_OR_RETURN(
        shared.memory,
        Prefixed("output.shared.", regions_.Find(range.region(), range.offset(), range.length())));
  }
  return Delivery(std::move(shared), encoding == v1::ENCODING_PNG ? &codecs_ : nullptr, lender_);
}

void Exchange::Receive(const std::shared_ptr<Call>& call, const wire::Parcel& parcel,
                       const std::function<void(absl::StatusOr<Request>)>& then) {
  const absl::StatusOr<Survey> survey = SurveyOf(parcel.message());
  if (!survey.ok()) return then(survey.status());
  for (v1::Tensor* field : survey->shared) fetcher_.FetchShared(parcel, *field);
  Request request{parcel, DeliveryFor(OutputOf(parcel.message()))};
  if (survey->encoded.empty() && survey->stored.empty()) return then(std::move(request));

  engine::TaskPool& pool = survey->stored.empty() ? codecs_ : waiters_;
  const bool taken = pool.Submit([this, call, request, slow = *survey, then] {
    if (call->cancelled()) return then(absl::CancelledError());
    fetcher_.FetchStored(request.parcel, slow.stored);
    for (v1::Tensor* field : slow.encoded) {
      if (call->cancelled()) return then(absl::CancelledError());
      fetcher_.Decode(request.parcel, *field);
    }
    then(request);
  });
  if (taken) return;
  // As the tensors' error, it costs a stream only this frame.
  const absl::Status full =
      Unavailable(kOverloaded, "source: its queue is full (see --max_queue_size)");
  for (v1::Tensor* field : survey->encoded) parcel.Attach(full, *field);
  for (v1::Tensor* field : survey->stored) parcel.Attach(full, *field);
  then(std::move(request));
}

void Exchange::Finish(const std::shared_ptr<Call>& call, engine::Run run,
                      const std::function<void(Finished)>& then) {
  const bool may_block = run.graph().has_finish;
  auto finish = [call, then, unfinished = std::move(run)]() mutable {
    engine::Finishing finishing{call->deadline(), [call] { return call->cancelled(); }};
    auto outputs = std::move(unfinished).Finish(finishing);
    then({std::move(outputs), std::move(finishing.report)});
  };
  if (!may_block) return finish();
  if (waiters_.Submit(std::move(finish))) return;
  then(
      {Unavailable(kOverloaded, "the queue of steps for the host is full (see --max_queue_size)")});
}

}  // namespace ocula::server
