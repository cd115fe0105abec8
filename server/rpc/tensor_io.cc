#include "server/rpc/tensor_io.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "common/status.h"
#include "common/wire/enum.h"
#include "server/rpc/call_log.h"

namespace ocula::server {
namespace {

constexpr int kWaitingThreads = 64;
// Of the bytes that the host may hold, the part that may be pinned results.
constexpr int kPinnedShare = 16;

int CoreCount() { return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U)); }

// An empty name is for its handler to refuse, or means none.
absl::Status CheckCollectionIn(const wire::Message& part, const Grant& grant) {
  const std::string name = grant.prefix.empty() ? "" : CollectionIn(part);
  return name.empty() ? absl::OkStatus() : grant.CheckCollection(name);
}

const v1::Output& OutputOf(const wire::Message& request) {
  const auto* field = wire::OutputField(request);
  if (field == nullptr) return v1::Output::default_instance();
  return static_cast<const v1::Output&>(request.GetReflection()->GetMessage(request, field));
}

}  // namespace

// The parts of a request that need work.
struct TensorIo::Survey {
  std::vector<v1::Tensor*> shared;
  std::vector<Fetcher::Hashed> cached;
  std::vector<v1::Tensor*> files;
  std::vector<v1::Tensor*> stored;
};

absl::StatusOr<TensorIo::Survey> TensorIo::SurveyOf(wire::Message& request, const Grant& grant) {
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
    const bool is_file = tensor->has_encoded() || tensor->has_shared_file();
    if (tensor->has_page() && !is_file)
      return Invalid("a tensor has page set, which only an encoded one may");
    if (!tensor->hash().empty()) {
      if (!tensor->has_data() && !tensor->has_shared() &&
          tensor->source_case() != v1::Tensor::SOURCE_NOT_SET)
        return Invalid("a tensor has hash set, which only one with data, shared or no source may");
      survey.cached.push_back({tensor, tensor->hash(), tensor->element_type() != 0});
    }
    if (tensor->has_shared()) survey.shared.push_back(tensor);
    if (is_file) survey.files.push_back(tensor);
    if (tensor->has_stored()) survey.stored.push_back(tensor);
  }
  return survey;
}

TensorIo::TensorIo(const Regions& regions, Store& store, const QuotaLimits& quotas,
                   const engine::Limits& limits, Services services)
    : regions_(regions),
      max_host_bytes_(quotas.max_host_bytes),
      fetcher_(regions, store, *services.cache, limits),
      pinned_(quotas.max_host_bytes / kPinnedShare),
      services_(std::move(services)),
      codecs_({"images to decode or encode", CoreCount(), quotas.max_waiting_reads}),
      waiters_({"steps for the host", kWaitingThreads, quotas.max_waiting_reads}) {}

absl::StatusOr<Delivery> TensorIo::DeliveryFor(const AdmittedCall& call, const v1::Output& output) {
  v1::Encoding encoding = v1::ENCODING_RAW;
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(output.encoding(), "output.encoding", encoding));
  Delivery::Shared shared{output.shared()};
  if (output.has_shared()) {
    const v1::SharedRange& range = output.shared();
    OCULA_ASSIGN_OR_RETURN(shared.memory, Prefixed("output.shared.", regions_.Find(call, range)));
  }
  return Delivery(std::move(shared), encoding == v1::ENCODING_PNG ? &codecs_ : nullptr, pinned_);
}

void TensorIo::Receive(const std::shared_ptr<AdmittedCall>& call,
                       const wire::ZeroCopyMessage& payload,
                       const std::function<void(absl::StatusOr<Request>)>& then,
                       const wire::ZeroCopyMessage& opening) {
  const absl::StatusOr<Survey> survey = SurveyOf(payload.message(), *call->grant());
  if (!survey.ok()) return then(survey.status());
  for (v1::Tensor* field : survey->shared) fetcher_.FetchShared(*call, payload, *field);
  const Request request{payload, DeliveryFor(*call, OutputOf(payload.message()))};
  if (std::ranges::none_of(survey->cached, &Fetcher::Hashed::is_given)) {
    fetcher_.FetchCached(*call, payload, survey->cached);
    return FetchRest(call, request, *survey, then, opening);
  }
  const auto hash = [=, this] {
    fetcher_.FetchCached(*call, payload, survey->cached);
    FetchRest(call, request, *survey, then, opening);
  };
  codecs_.Submit(call->caller(), {hash, then});
}

void TensorIo::FetchRest(const std::shared_ptr<AdmittedCall>& call, const Request& request,
                         const Survey& survey,
                         const std::function<void(absl::StatusOr<Request>)>& then,
                         const wire::ZeroCopyMessage& opening) {
  if (survey.files.empty() && survey.stored.empty()) return then(request);

  const wire::ZeroCopyMessage payload = request.payload;
  const auto decode = [=, this, files = survey.files] {
    DecodeFiles(call, payload, opening ? opening : payload, files, [call, request, then] {
      then(call->cancelled() ? absl::StatusOr<Request>(absl::CancelledError()) : request);
    });
  };
  if (survey.stored.empty()) return decode();
  const auto fetch = [=, this, stored = survey.stored] {
    if (!call->cancelled()) fetcher_.FetchStored(*call, payload, stored);
    decode();
  };
  // As the tensors' error, it costs a stream only this frame.
  const auto refuse = [=, stored = survey.stored](const absl::Status& cause) {
    for (v1::Tensor* field : stored) payload.Attach(Prefixed("source: ", cause), *field);
    decode();
  };
  waiters_.Submit(call->caller(), {fetch, refuse});
}

void TensorIo::DecodeFiles(const std::shared_ptr<AdmittedCall>& call,
                           const wire::ZeroCopyMessage& request,
                           const wire::ZeroCopyMessage& opening, std::vector<v1::Tensor*> files,
                           std::function<void()> then) {
  if (files.empty()) return then();
  // Each task takes files until none is left, so one that is refused is not missed.
  struct Progress {
    std::vector<v1::Tensor*> files;
    std::function<void()> then;
    std::vector<Fetcher::Decoded> decoded;
    std::atomic<size_t> next = 0;
    std::atomic<int> tasks = 0;
  };
  const auto progress = std::make_shared<Progress>();
  progress->decoded.resize(files.size());
  progress->tasks = std::min(CoreCount(), static_cast<int>(files.size()));
  progress->files = std::move(files);
  progress->then = std::move(then);
  const auto leave = [progress, request](const absl::Status& refusal) {
    if (--progress->tasks != 0) return;
    for (size_t i = 0; i < progress->files.size(); ++i) {
      if (i >= progress->next) progress->decoded[i].image = Prefixed("source: ", refusal);
      progress->decoded[i].Attach(request, *progress->files[i]);
    }
    progress->then();
  };
  const auto work = [=, this] {
    for (size_t i = 0; !call->cancelled() && (i = progress->next++) < progress->files.size();) {
      const v1::Tensor& file = *progress->files[i];
      const FileUse use = UseOf(file, request.message(), opening.message());
      progress->decoded[i] = fetcher_.Decode(*call, request, file, use);
    }
    leave(absl::CancelledError());
  };
  for (int left = progress->tasks; left > 0; --left) codecs_.Submit(call->caller(), {work, leave});
}

int64_t TensorIo::FramesToDecodeAtOnce(int64_t bytes) const {
  constexpr int kMostFrames = 8;
  // Running ahead must not use up memory that the frames would otherwise have had.
  constexpr int64_t kShareOfMemory = 16;
  return std::clamp<int64_t>(max_host_bytes_ / kShareOfMemory / std::max<int64_t>(bytes, 1), 1,
                             std::min(CoreCount(), kMostFrames));
}

void TensorIo::Finish(const std::shared_ptr<AdmittedCall>& call, engine::Run run,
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
