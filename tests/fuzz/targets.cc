#include "tests/fuzz/targets.h"

#include <map>

#include "common/status.h"
#include "common/wire/tensor.h"
#include "engine/ops/planners.h"
#include "ocula/v1/collection.pb.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/collection.h"
#include "server/convert/flow_stream.h"
#include "server/convert/match.h"
#include "server/convert/operation.h"
#include "tests/fuzz/dry_device.h"
#include "tests/fuzz/mutate.h"

namespace ocula::fuzz {
namespace {

using google::protobuf::Message;

template <typename Request>
using Shared = std::shared_ptr<const Request>;
using Target = std::function<absl::Status(const Shared<Message>&, const DryDevice&)>;

// Stands for any collection: images of 16 bytes a row, one of them empty.
class StoredImages {
 public:
  StoredImages() {
    std::vector<Tensor> images;
    for (const int64_t rows : {5, 0, 300, 1, 70}) {
      images.push_back(*Tensor::FromVector({rows, 16}, std::vector<uint8_t>(rows * 16)));
    }
    train_ = *engine::InlineTrainSet(images, /*workspace_bytes=*/1 << 17);
    train_.cache = &cache_;
  }

  const engine::TrainSet& train() const { return train_; }

 private:
  engine::SegmentCache cache_{0};
  engine::TrainSet train_;
};

absl::Status Compute(const server::Operation& operation, const Shared<Message>& request,
                     const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const server::Conversion conversion, operation.convert(request));
  OCULA_ASSIGN_OR_RETURN(const engine::JobResult result, device.Run(conversion.planner));
  conversion.respond(result);
  return absl::OkStatus();
}

// Its frame follows itself twice, so that a warm start has something to start from.
absl::Status FlowStream(const Shared<v1::FlowStreamRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const FlowStreamOptions options, server::ReadStreamOptions(request));
  OCULA_ASSIGN_OR_RETURN(const auto steps, engine::FlowStreamSteps(options));
  OCULA_ASSIGN_OR_RETURN(const Tensor pixels, wire::ViewTensor(request->frame(), "frame", request));
  OCULA_ASSIGN_OR_RETURN(const engine::JobResult prepared, device.Run(steps->Prepare(pixels)));
  const engine::StreamFrame frame{pixels.spec(), prepared.kept};
  engine::FrameWindow::Outcome outcome{.previous_id = 0};
  for (int i = 0; i < 2; ++i) {
    OCULA_ASSIGN_OR_RETURN(outcome.result,
                           device.Run(steps->Compare(frame, frame, outcome.result.kept)));
    server::ResponseFor(outcome, options.result);
  }
  return absl::OkStatus();
}

absl::Status Match(const Shared<v1::MatchRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const server::MatchCall match, server::ReadMatchCall(request));
  const StoredImages stored;
  OCULA_ASSIGN_OR_RETURN(
      const engine::TrainSet train,
      match.collection.empty()
          ? engine::InlineTrainSet(match.train, device.traits().max_workspace_bytes)
          : stored.train());
  engine::JobRunner runner = device.MakeRunner();
  if (match.distance_matrix) {
    return MeasureDistances(match.query, train, match.options.norm, match.filter, runner).status();
  }
  return FindMatches({match.query}, train, match.options, match.filter, runner).status();
}

absl::Status MatchPairs(const Shared<v1::MatchPairsRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const MatchPairsOptions options, server::ReadPairsOptions(*request));
  const StoredImages stored;
  engine::JobRunner runner = device.MakeRunner();
  return engine::MatchPairs(stored.train(), options, runner,
                            [](const engine::PairResults& results) {
                              v1::MatchPairsResponse response;
                              server::WritePairResults(results, response);
                              return absl::OkStatus();
                            });
}

absl::Status CreateCollection(const Shared<v1::CreateCollectionRequest>& request,
                              const DryDevice&) {
  OCULA_RETURN_IF_ERROR(server::CheckCollectionName("name", request->name()));
  OCULA_RETURN_IF_ERROR(server::ReadWriteId(*request, request->request_id()).status());
  return server::ReadTtl(*request).status();
}

absl::Status AddImages(const Shared<v1::AddImagesRequest>& request, const DryDevice&) {
  OCULA_RETURN_IF_ERROR(server::ReadWriteId(*request, request->request_id()).status());
  OCULA_ASSIGN_OR_RETURN(const auto images, server::ReadImages(*request));
  for (const auto& [rows, type, label] : images) {
    Require(std::ssize(rows.ToBytes()) == rows.spec().bytes(), "an image's rows can all be read");
  }
  return absl::OkStatus();
}

absl::Status ListImages(const Shared<v1::ListImagesRequest>& request, const DryDevice&) {
  const absl::StatusOr<std::string> place =
      server::ReadPageToken("kind", server::PageToken("kind", request->collection()));
  Require(place.ok() && *place == request->collection(), "a page token gives its place back");
  OCULA_ASSIGN_OR_RETURN(const int size, server::ReadPageSize(request->page_size()));
  Require(size > 0, "a page has room");
  return server::ReadPageToken("kind", request->page_token()).status();
}

template <typename Request>
Target Typed(absl::Status (*handle)(const Shared<Request>&, const DryDevice&)) {
  return [handle](const Shared<Message>& request, const DryDevice& device) {
    OCULA_RETURN_IF_ERROR(server::CheckFieldsAreKnown(*request));
    return handle(std::static_pointer_cast<const Request>(request), device);
  };
}

const std::map<std::string, Target>& TargetsByMethod() {
  static const auto targets = [] {
    std::map<std::string, Target> all = {
        {"FlowStream", Typed(FlowStream)}, {"Match", Typed(Match)},
        {"MatchPairs", Typed(MatchPairs)}, {"CreateCollection", Typed(CreateCollection)},
        {"AddImages", Typed(AddImages)},   {"ListImages", Typed(ListImages)}};
    for (const server::Operation& operation : server::Operations()) {
      all[operation.method->name()] = std::bind_front(Compute, operation);
    }
    return all;
  }();
  return targets;
}

bool IsOkOrBlamesTheRequest(const absl::Status& status) {
  return status.ok() || absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status) ||
         absl::IsFailedPrecondition(status) || absl::IsNotFound(status);
}

}  // namespace

std::vector<std::string> Targets() {
  std::vector<std::string> methods;
  for (const auto& [method, target] : TargetsByMethod()) methods.push_back(method);
  return methods;
}

absl::Status RunTarget(const std::string& method, const std::string& text) {
  const std::shared_ptr<Message> request = ParseRequest(method, text);
  if (request == nullptr) return Invalid("the text is not a request of ", method);
  FillTensors(*request);
  std::vector<absl::Status> answers;
  for (const DryDevice& device : DryDevices()) {
    const absl::Status& answer =
        answers.emplace_back(TargetsByMethod().at(method)(request, device));
    Require(IsOkOrBlamesTheRequest(answer), "the request is to blame for " + answer.ToString());
  }
  return answers.front();
}

}  // namespace ocula::fuzz
