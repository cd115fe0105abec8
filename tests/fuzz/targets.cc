#include "tests/fuzz/targets.h"

#include <map>

#include "common/status.h"
#include "engine/pipeline/run.h"
#include "engine/search/photos.h"
#include "ocula/v1/collection.pb.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/collection.h"
#include "server/convert/match.h"
#include "server/convert/registry.h"
#include "tests/fuzz/dry_device.h"
#include "tests/fuzz/mutate.h"

namespace ocula::fuzz {
namespace {

template <typename Request>
using Shared = wire::ZeroCopy<Request>;
using Target = std::function<absl::Status(const wire::ZeroCopyMessage&, const DryDevice&)>;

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
    train_.read_keypoints = [images](int image) {
      const int64_t rows = images.at(image).spec().rows();
      return Tensor::FromVector({rows, kKeypointColumns},
                                std::vector<float>(rows * kKeypointColumns));
    };
  }

  const engine::TrainSet& train() const { return train_; }

 private:
  engine::SegmentCache cache_{0};
  engine::TrainSet train_;
};

absl::StatusOr<server::MatchOutcome> Search(const DryDevice& device,
                                            const server::MatchCall& match) {
  const StoredImages stored;
  OCULA_ASSIGN_OR_RETURN(
      const engine::TrainSet train,
      match.collection.empty()
          ? engine::InlineTrainSet(match.train, device.traits().max_workspace_bytes)
          : stored.train());
  engine::JobRunner runner = device.MakeRunner();
  server::MatchOutcome outcome;
  if (match.distance_matrix) {
    OCULA_ASSIGN_OR_RETURN(outcome.result, MeasureDistances(match.query, train, match.options.norm,
                                                            match.filter, runner));
    return outcome;
  }
  OCULA_ASSIGN_OR_RETURN(const auto found,
                         FindMatches({match.query}, train, match.options, match.filter, runner));
  outcome.result = found[0];
  if (match.top_images) outcome.result = engine::RankImages(found[0], *match.top_images);
  return outcome;
}

server::Services ServicesOf(const DryDevice& device) {
  static engine::ContentCache cache(1 << 20);
  return {.search = [&device](const server::MatchCall& match,
                              const engine::Finishing&) { return Search(device, match); },
          .cache = &cache};
}

absl::StatusOr<std::vector<NamedTensor>> RunFrame(const std::shared_ptr<const engine::Graph>& graph,
                                                  const std::vector<NamedTensor>& inputs,
                                                  engine::StreamState& state,
                                                  const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(engine::Run run, engine::Run::Begin(graph, inputs));
  OCULA_ASSIGN_OR_RETURN(const engine::JobResult first, device.Run(run.FirstJob(state).planner));
  run.Absorb(first, state);
  if (const std::optional<engine::Job> job = run.SecondJob(state)) {
    OCULA_ASSIGN_OR_RETURN(const engine::JobResult second, device.Run(job->planner));
    run.Absorb(second, state);
  }
  engine::Finishing finishing;
  return std::move(run).Finish(finishing);
}

absl::Status Compute(const server::Operation& operation, const wire::ZeroCopyMessage& request,
                     const DryDevice& device) {
  const server::Services services = ServicesOf(device);
  OCULA_ASSIGN_OR_RETURN(const server::Conversion conversion, operation.convert(request, services));
  engine::StreamState state;
  OCULA_ASSIGN_OR_RETURN(const auto outputs,
                         RunFrame(conversion.graph, conversion.inputs, state, device));
  conversion.respond(outputs, {}).Serialize();
  return absl::OkStatus();
}

// Its frame follows itself twice, so that a warm start has something to start from.
absl::Status Stream(const server::StreamOperation& operation, const wire::ZeroCopyMessage& request,
                    const DryDevice& device) {
  const server::Services services = ServicesOf(device);
  OCULA_ASSIGN_OR_RETURN(const server::StreamOptions options, operation.open(request, services));
  OCULA_ASSIGN_OR_RETURN(const auto inputs, operation.read(request).inputs);
  engine::StreamState state;
  for (int frame = 0; frame < 3; ++frame) {
    OCULA_ASSIGN_OR_RETURN(const auto outputs, RunFrame(options.graph, inputs, state, device));
    operation.respond({}, outputs).Serialize();
  }
  return absl::OkStatus();
}

absl::Status Match(const Shared<v1::MatchRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const server::MatchCall match, server::ReadMatchCall(request));
  OCULA_ASSIGN_OR_RETURN(server::MatchOutcome outcome, Search(device, match));
  server::MatchReply(std::move(outcome)).Serialize();
  return absl::OkStatus();
}

absl::Status MatchPairs(const Shared<v1::MatchPairsRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const MatchPairsOptions options, server::ReadPairsOptions(request));
  const StoredImages stored;
  engine::JobRunner runner = device.MakeRunner();
  return engine::MatchPairs(stored.train(), options, runner, [](engine::PairResults results) {
    server::PairsReply(std::move(results)).Serialize();
    return absl::OkStatus();
  });
}

absl::Status SearchImages(const Shared<v1::SearchRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const server::SearchCall call, server::ReadSearchCall(request));
  const StoredImages stored;
  engine::JobRunner runner = device.MakeRunner();
  if (call.image) return engine::FindFeatures({{"image", *call.image}}, {}, runner).status();
  return engine::SearchImages(call.query, stored.train(), call.options, runner).status();
}

absl::Status AddPhotos(const Shared<v1::AddPhotosRequest>& request, const DryDevice& device) {
  OCULA_ASSIGN_OR_RETURN(const auto images, server::ReadPhotos(request));
  engine::JobRunner runner = device.MakeRunner();
  return engine::FindFeatures(images, {}, runner).status();
}

absl::Status CreateCollection(const Shared<v1::CreateCollectionRequest>& request,
                              const DryDevice&) {
  OCULA_RETURN_IF_ERROR(server::CheckCollectionName("name", request->name()));
  OCULA_RETURN_IF_ERROR(server::ReadWriteId(request, request->request_id()).status());
  OCULA_RETURN_IF_ERROR(server::ReadFeatures(*request).status());
  return server::ReadTtl(*request).status();
}

template <typename Request>
absl::Status TakeImages(const Shared<Request>& request, const DryDevice&) {
  OCULA_RETURN_IF_ERROR(server::ReadWriteId(request, request->request_id()).status());
  OCULA_ASSIGN_OR_RETURN(const auto images, server::ReadImages(request));
  for (const server::ImageToStore& image : images) {
    for (const Tensor& rows : {image.rows, image.keypoints})
      Require(std::ssize(rows.ToBytes()) == rows.spec().bytes(), "an image's rows can all be read");
  }
  return absl::OkStatus();
}

absl::Status ImportCollection(const Shared<v1::ImportCollectionRequest>& request,
                              const DryDevice&) {
  return server::ReadImported(request->collection()).status();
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
  return [handle](const wire::ZeroCopyMessage& request, const DryDevice& device) {
    return handle(Shared<Request>(request), device);
  };
}

const std::map<std::string, Target>& TargetsByMethod() {
  static const auto targets = [] {
    std::map<std::string, Target> all = {{"Match", Typed(Match)},
                                         {"MatchPairs", Typed(MatchPairs)},
                                         {"Search", Typed(SearchImages)},
                                         {"AddPhotos", Typed(AddPhotos)},
                                         {"CreateCollection", Typed(CreateCollection)},
                                         {"AddImages", Typed(TakeImages<v1::AddImagesRequest>)},
                                         {"StageImages", Typed(TakeImages<v1::StageImagesRequest>)},
                                         {"ImportCollection", Typed(ImportCollection)},
                                         {"ListImages", Typed(ListImages)}};
    for (const server::Operation& operation : server::Registered().calls) {
      all[std::string(operation.method->name())] = std::bind_front(Compute, operation);
    }
    for (const server::StreamOperation& stream : server::Registered().streams) {
      all[std::string(stream.method->name())] = std::bind_front(Stream, stream);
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
  const std::shared_ptr<wire::Message> message = ParseRequest(method, text);
  if (message == nullptr) return Invalid("the text is not a request of ", method);
  FillTensors(*message);
  OCULA_ASSIGN_OR_RETURN(const wire::ZeroCopyMessage request,
                         wire::ZeroCopyMessage::Parse(*message, message->SerializeAsString()));
  // Fetching needs a server.
  for (v1::Tensor* field : wire::TensorsOf(request.message())) {
    if (field->has_encoded() || field->has_shared() || field->has_shared_file() ||
        field->has_stored())
      request.Attach(Invalid("source: none here"), *field);
  }
  std::vector<absl::Status> answers;
  for (const DryDevice& device : DryDevices()) {
    const absl::Status& answer =
        answers.emplace_back(TargetsByMethod().at(method)(request, device));
    Require(IsOkOrBlamesTheRequest(answer), "the request is to blame for " + answer.ToString());
  }
  return answers.front();
}

}  // namespace ocula::fuzz
