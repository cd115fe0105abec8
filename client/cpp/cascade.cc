#include "ocula/cascade.h"

#include "absl/time/clock.h"
#include "client/cpp/call.h"
#include "client/cpp/cascade_xml.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/file_io.h"
#include "common/wire/cascade.h"
#include "common/wire/report.h"

namespace ocula {
namespace {

absl::StatusOr<Cascade> ParseNamed(absl::string_view source, absl::string_view xml) {
  OCULA_ASSIGN_OR_RETURN(CascadeModel model, Prefixed(source, ParseCascadeXml(xml)));
  return Cascade(std::move(model));
}

}  // namespace

struct Cascade::Shared {
  explicit Shared(CascadeModel its_model)
      : model(std::move(its_model)), hash(wire::HashOf(model)) {}

  const CascadeModel model;
  const std::string hash;
};

Cascade::Cascade(CascadeModel model) : shared_(std::make_shared<Shared>(std::move(model))) {}

absl::StatusOr<Cascade> Cascade::Load(const std::filesystem::path& path) {
  OCULA_ASSIGN_OR_RETURN(const std::string xml, ReadFile(path));
  return ParseNamed(path.string(), xml);
}

absl::StatusOr<Cascade> Cascade::Parse(absl::string_view xml) {
  return ParseNamed("the text", xml);
}

const CascadeModel& Cascade::model() const { return shared_->model; }

const std::string& Cascade::hash() const { return shared_->hash; }

absl::StatusOr<DetectResult> Client::Detect(const Input& image, const Cascade& cascade,
                                            const DetectOptions& options) const {
  const absl::Time deadline = absl::Now() + timeout_;
  const auto call = [&](bool sends_cascade) {
    const wire::ZeroCopy<v1::DetectRequest> request;
    WriteInput(image, request, *request->mutable_image());
    WriteOptions(options, request, *request->mutable_options());
    if (sends_cascade) {
      wire::WriteCascade(cascade.model(), *request->mutable_cascade());
    } else {
      request->set_cascade_hash(cascade.hash());
    }
    return Call<v1::DetectResponse>(*channel_, "Detect", request, deadline - absl::Now());
  };
  auto answer = call(TakeResend(cascade.hash()));
  if (ReasonOf(answer.status()) == kUnknownCascade) {
    NoteIfMissed(cascade.hash(), answer.status());
    answer = call(true);
  }
  OCULA_ASSIGN_OR_RETURN(const auto reply, std::move(answer));
  DetectResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.boxes, ViewResult(reply->boxes(), reply));
  OCULA_ASSIGN_OR_RETURN(result.neighbors, ViewResult(reply->neighbors(), reply));
  return result;
}

}  // namespace ocula
