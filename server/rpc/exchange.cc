#include "server/rpc/exchange.h"

#include <algorithm>
#include <thread>

#include "absl/strings/match.h"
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

// Every message that names a collection does so in one of these two ways. An empty name is for its
// handler to refuse, or means none.
absl::Status CheckCollectionIn(const wire::Message& part, const Grant& grant) {
  if (grant.prefix.empty()) return absl::OkStatus();
  const google::protobuf::Descriptor& type = *part.GetDescriptor();
  const auto* field =
      type.FindFieldByName(absl::StrContains(type.name(), "Collection") ? "name" : "collection");
  if (field == nullptr) return absl::OkStatus();
  const std::string name = part.GetReflection()->GetString(part, field);
  return name.empty() ? absl::OkStatus() : grant.CheckCollection(name);
}

absl::StatusOr<Survey> SurveyOf(wire::Message& request, const Grant& grant) {
  Survey survey;
  for (wire::Message* part : wire::PartsOf(request)) {
    if (const auto& unknown = part->GetReflection()->GetUnknownFields(*part); !unknown.empty()) {
      return absl::UnimplementedError(absl::StrCat(
          "the request sets field ", unknown.field(0).number(), " of ", part->GetTypeName(),
          ", which this server (" OCULA_VERSION ") does not know"));
    }
    OCULA_RETURN_IF_ERROR(CheckCollectionIn(*part, grant));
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

Exchange::Exchange(const Regions& regions, Store& store, const AdmissionLimits& admission,
                   const engine::Limits& limits, Services services)
    : regions_(regions),
      fetcher_(regions, store, limits),
      lender_(admission.max_host_bytes / kLendingShare),
      services_(std::move(services)),
      codecs_({"images to decode or encode", CoreCount(), admission.max_waiting_reads}),
      waiters_({"steps for the host", kWaitingThreads, admission.max_waiting_reads}) {}

absl::StatusOr<Delivery> Exchange::DeliveryFor(const AdmittedCall& call, const v1::Output& output) {
  v1::Encoding encoding = v1::ENCODING_RAW;
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(output.encoding(), "output.encoding", encoding));
  Delivery::Shared shared{output.shared()};
  if (output.has_shared()) {
    const v1::SharedRange& range = output.shared();
    OCULA_ASSIGN_OR_RETURN(shared.memory, Prefixed("output.shared.", regions_.Find(call, range)));
  }
  return Delivery(std::move(shared), encoding == v1::ENCODING_PNG ? &codecs_ : nullptr, lender_);
}

void Exchange::Receive(const std::shared_ptr<AdmittedCall>& call, const wire::Parcel& parcel,
                       const std::function<void(absl::StatusOr<Request>)>& then) {
  const absl::StatusOr<Survey> survey = SurveyOf(parcel.message(), *call->grant());
  if (!survey.ok()) return then(survey.status());
  for (v1::Tensor* field : survey->shared) fetcher_.FetchShared(*call, parcel, *field);
  Request request{parcel, DeliveryFor(*call, OutputOf(parcel.message()))};
  if (survey->encoded.empty() && survey->stored.empty()) return then(std::move(request));

  const auto fetch = [this, call, request, slow = *survey, then] {
    if (call->cancelled()) return then(absl::CancelledError());
    fetcher_.FetchStored(*call, request.parcel, slow.stored);
    for (v1::Tensor* field : slow.encoded) {
      if (call->cancelled()) return then(absl::CancelledError());
      fetcher_.Decode(*call, request.parcel, *field);
    }
    then(request);
  };
  // As the tensors' error, it costs a stream only this frame.
  const auto refuse = [request, slow = *survey, then](const absl::Status& cause) {
    for (const auto& fields : {slow.encoded, slow.stored}) {
      for (v1::Tensor* field : fields) request.parcel.Attach(Prefixed("source: ", cause), *field);
    }
    then(request);
  };
  (survey->stored.empty() ? codecs_ : waiters_).Submit(call->caller(), {fetch, refuse});
}

void Exchange::Finish(const std::shared_ptr<AdmittedCall>& call, engine::Run run,
                      const std::function<void(Finished)>& then) {
  const bool may_block = run.graph().has_finish;
  auto finish = [call, then, unfinished = std::move(run)]() mutable {
    engine::Finishing finishing{call->context()};
    auto outputs = std::move(unfinished).Finish(finishing);
    then({std::move(outputs), std::move(finishing.report), std::move(finishing.reserved)});
  };
  if (!may_block) return finish();
  waiters_.Submit(call->caller(),
                  {std::move(finish), [then](const absl::Status& cause) { then({cause}); }});
}

}  // namespace ocula::server
