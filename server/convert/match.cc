#include "server/convert/match.h"

#include "common/wire/report.h"
#include "engine/core/checks.h"
#include "engine/ops/match/step.h"
#include "engine/pipeline/run.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/collection.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

constexpr int kMaxTopImages = 65536;

absl::StatusOr<MatchOptions> ReadOptions(const v1::MatchOptions& message) {
  MatchOptions options;
  OCULA_RETURN_IF_ERROR(wire::ReadOptions(message, {"options."}, options));
  return options;
}

std::vector<ImageRange> ReadRanges(
    const google::protobuf::RepeatedPtrField<v1::ImageRange>& messages) {
  std::vector<ImageRange> ranges;
  for (const v1::ImageRange& message : messages) {
    ranges.push_back({message.first(), message.has_end() ? message.end() : ImageRange{}.end});
  }
  return ranges;
}

absl::StatusOr<MatchFilter> ReadFilter(const v1::MatchRequest& request, const Sources& sources) {
  MatchFilter filter{ReadRanges(request.include()), ReadRanges(request.exclude())};
  for (const v1::ImageMask& message : request.masks()) {
    const std::string field = absl::StrCat("masks[", filter.masks.size(), "]");
    OCULA_ASSIGN_OR_RETURN(Tensor mask, sources.Constant(message.mask(), field + ".mask"));
    if (!filter.masks.emplace(message.image(), std::move(mask)).second) {
      return Invalid(field, " is a second mask for image ", message.image());
    }
  }
  return filter;
}

// Descriptors that a pipeline has yet to make become `operands`. Each of those has its place in
// `pending`: 0 for the query, and then the train images.
struct PartialCall {
  MatchCall match;
  std::vector<engine::Operand> operands;
  std::vector<size_t> pending;
};

Tensor& DescriptorsAt(MatchCall& match, size_t place) {
  return place == 0 ? match.query : match.train[place - 1];
}

absl::StatusOr<PartialCall> ReadCall(const v1::MatchRequest& request, const Sources& sources) {
  PartialCall call{{.train = std::vector<Tensor>(request.train_size()),
                    .collection = request.collection(),
                    .distance_matrix = request.distance_matrix()}};
  MatchCall& match = call.match;
  // A radius is counted in one pass and fetched in another, and a query for a collection may share
  // its pass with others'. Otherwise rows that change harm only their own result.
  const bool may_change = !request.options().has_radius() && match.collection.empty();
  for (int place = 0; place <= request.train_size(); ++place) {
    const v1::Tensor& rows = place == 0 ? request.query() : request.train(place - 1);
    const std::string field = place == 0 ? "query" : absl::StrCat("train[", place - 1, "]");
    if (sources.IsConstant(rows)) {
      OCULA_ASSIGN_OR_RETURN(DescriptorsAt(match, place),
                             sources.Constant(rows, field, may_change));
    } else {
      OCULA_ASSIGN_OR_RETURN(call.operands.emplace_back(), sources.Operand(rows, field));
      call.operands.back().may_be_counted = true;
      call.pending.push_back(place);
    }
  }
  if (!match.collection.empty()) {
    OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", match.collection));
    if (!match.train.empty()) return Invalid("train and collection are both set; give only one");
  }
  OCULA_ASSIGN_OR_RETURN(match.options, ReadOptions(request.options()));
  OCULA_ASSIGN_OR_RETURN(match.filter, ReadFilter(request, sources));
  if (request.has_top_images()) {
    OCULA_RETURN_IF_ERROR(engine::CheckRange("top_images", request.top_images(), 1, kMaxTopImages));
    match.top_images = request.top_images();
  }
  if (match.distance_matrix && match.options != MatchOptions{match.options.norm}) {
    return Invalid("distance_matrix is set, so of the options only the norm may be");
  }
  return call;
}

template <typename T>
Tensor AsList(std::vector<T> values) {
  const int64_t count = std::ssize(values);
  return *Tensor::FromVector({count}, std::move(values));
}

std::vector<Tensor> AsTensors(engine::MatchList matches) {
  return {AsList(std::move(matches.queries)), AsList(std::move(matches.images)),
          AsList(std::move(matches.rows)), AsList(std::move(matches.distances))};
}

std::vector<Tensor> AsTensors(const engine::DistanceMatrix& matrix) {
  return {matrix.distances, matrix.images};
}

std::vector<Tensor> AsTensors(const std::vector<RankedImage>& ranking) {
  std::vector<int32_t> images;
  std::vector<int64_t> counts;
  for (const RankedImage& ranked : ranking) {
    images.push_back(ranked.image);
    counts.push_back(ranked.matches);
  }
  return {AsList(std::move(images)), AsList(std::move(counts))};
}

void WriteMatches(engine::MatchList matches, const wire::ZeroCopyMessage& reply,
                  v1::Matches& message) {
  const std::vector<Tensor> lists = AsTensors(std::move(matches));
  reply.Attach(lists[0], *message.mutable_query());
  reply.Attach(lists[1], *message.mutable_image());
  reply.Attach(lists[2], *message.mutable_row());
  reply.Attach(lists[3], *message.mutable_distance());
}

std::vector<const char*> ResultNames(const MatchCall& match) {
  if (match.top_images) return {"image", "matches"};
  if (match.distance_matrix) return {"distances", "images"};
  return {"query", "image", "row", "distance"};
}

bool IsPlainPair(const MatchCall& match) {
  const MatchFilter& filter = match.filter;
  return match.train.size() == 1 && !match.top_images && !match.distance_matrix &&
         filter.include.empty() && filter.exclude.empty() && filter.masks.empty();
}

// Any search but a plain pair's is many jobs that the host steers, so its descriptors come back to
// the host first.
absl::StatusOr<engine::Step> ReadMatchStep(const v1::MatchRequest& request,
                                           const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(const PartialCall call, ReadCall(request, sources));
  if (IsPlainPair(call.match) && engine::match::FinishesOnDevice(call.match.options)) {
    OCULA_ASSIGN_OR_RETURN(engine::Operand query, sources.Operand(request.query(), "query"));
    OCULA_ASSIGN_OR_RETURN(engine::Operand train, sources.Operand(request.train(0), "train[0]"));
    return engine::match::MatchStep(std::move(query), std::move(train), call.match.options);
  }
  engine::Step step{call.operands};
  for (const char* name : ResultNames(call.match))
    step.results.push_back({name, engine::Step::Result::Kind::kHost});
  step.plan = [](engine::PlanBuilder& /*plan*/, std::span<const engine::Value> values) {
    return engine::Values(values.begin(), values.end());
  };
  step.finish = [call, search = sources.services().search](
                    std::vector<Tensor> descriptors,
                    engine::Finishing& finishing) -> absl::StatusOr<std::vector<Tensor>> {
    MatchCall match = call.match;
    for (size_t i = 0; i < descriptors.size(); ++i)
      DescriptorsAt(match, call.pending[i]) = std::move(descriptors[i]);
    OCULA_ASSIGN_OR_RETURN(MatchOutcome outcome, search(std::move(match), finishing));
    engine::AddReport(outcome.report, finishing.report);
    std::ranges::move(outcome.reserved, std::back_inserter(finishing.reserved));
    return std::visit([](auto& result) { return AsTensors(std::move(result)); }, outcome.result);
  };
  return step;
}

}  // namespace

// Its calls are searches, which have routes of their own in server/collections.
void RegisterMatch(Registry& registry) {
  registry.steps["match"] = ReaderOf(ReadMatchStep);
  registry.AddChecks(engine::match::KnownAnswers());
}

absl::StatusOr<MatchCall> ReadMatchCall(const wire::ZeroCopyMessage& request) {
  const Services none;
  OCULA_ASSIGN_OR_RETURN(PartialCall call, ReadCall(*wire::ZeroCopy<v1::MatchRequest>(request),
                                                    Sources(request, none)));
  return std::move(call.match);
}

wire::ZeroCopyMessage MatchReply(MatchOutcome outcome) {
  wire::ZeroCopy<v1::MatchResponse> reply;
  wire::WriteReport(outcome.report, *reply->mutable_report());
  if (auto* matches = std::get_if<engine::MatchList>(&outcome.result)) {
    WriteMatches(std::move(*matches), reply, *reply->mutable_matches());
  } else if (const auto* matrix = std::get_if<engine::DistanceMatrix>(&outcome.result)) {
    reply.Attach(matrix->distances, *reply->mutable_distance_matrix()->mutable_distances());
    reply.Attach(matrix->images, *reply->mutable_distance_matrix()->mutable_images());
  } else {
    for (const RankedImage& ranked : std::get<std::vector<RankedImage>>(outcome.result)) {
      v1::RankedImage& message = *reply->add_top_images();
      message.set_image(ranked.image);
      message.set_matches(ranked.matches);
      message.set_label(ranked.label);
    }
  }
  return reply;
}

absl::StatusOr<MatchPairsOptions> ReadPairsOptions(
    const wire::ZeroCopy<v1::MatchPairsRequest>& request) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", request->collection()));
  MatchPairsOptions options{.min_matches = request->min_matches(),
                            .start = request->start(),
                            .counts_only = request->counts_only()};
  if (request->has_verify())
    OCULA_RETURN_IF_ERROR(
        wire::ReadOptions(request->verify(), {"verify."}, options.verify.emplace()));
  OCULA_ASSIGN_OR_RETURN(options.match, ReadOptions(request->options()));
  if (!request->has_pairs()) return options;
  OCULA_ASSIGN_OR_RETURN(const Tensor pairs, request.ViewUnchecked(request->pairs(), "pairs"));
  if (pairs.spec() != TensorSpec{ElementType::kInt32, {pairs.spec().rows(), 2}}) {
    return Invalid("pairs is ", pairs.spec().ToString(), "; it must be int32 [pairs, 2]");
  }
  pairs.CopyTo(options.pairs.emplace(pairs.spec().rows()).data(), sizeof(ImagePair));
  return options;
}

wire::ZeroCopyMessage PairsReply(engine::PairResults results) {
  wire::ZeroCopy<v1::MatchPairsResponse> reply;
  wire::WriteReport(results.report, *reply->mutable_report());
  reply->set_next_position(results.next_position);
  for (auto& [position, images, match_count, matches, inliers, geometry] : results.pairs) {
    v1::PairMatches& message = *reply->add_pairs();
    message.set_position(position);
    message.set_query_image(images.query_image);
    message.set_train_image(images.train_image);
    message.set_match_count(match_count);
    if (matches) WriteMatches(*std::move(matches), reply, *message.mutable_matches());
    if (inliers) reply.Attach(*inliers, *message.mutable_inliers());
    message.set_inlier_count(geometry.inlier_count);
    message.set_plane_count(geometry.plane_count);
    if (geometry.matrix)
      message.mutable_matrix()->Assign(geometry.matrix->begin(), geometry.matrix->end());
    if (geometry.plane)
      message.mutable_plane()->Assign(geometry.plane->begin(), geometry.plane->end());
  }
  return reply;
}

}  // namespace ocula::server
