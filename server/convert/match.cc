#include "server/convert/match.h"

#include "common/wire/enum.h"
#include "common/wire/report.h"
#include "common/wire/tensor.h"
#include "engine/core/checks.h"
#include "ocula/v1/match.pb.h"
#include "server/convert/collection.h"

namespace ocula::server {
namespace {

constexpr int kMaxTopImages = 65536;

absl::StatusOr<MatchOptions> ReadOptions(const v1::MatchOptions& message) {
  MatchOptions options{.ratio_across_images = message.ratio_across_images(),
                       .cross_check = message.cross_check()};
  OCULA_RETURN_IF_ERROR(wire::ReadEnum(message.norm(), "options.norm", options.norm));
  if (message.has_k()) options.k = message.k();
  if (message.has_radius()) options.radius = message.radius();
  if (message.has_ratio()) options.ratio = message.ratio();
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

absl::StatusOr<MatchFilter> ReadFilter(const std::shared_ptr<const v1::MatchRequest>& request) {
  MatchFilter filter{ReadRanges(request->include()), ReadRanges(request->exclude())};
  for (const v1::ImageMask& message : request->masks()) {
    const std::string field = absl::StrCat("masks[", filter.masks.size(), "]");
    OCULA_ASSIGN_OR_RETURN(Tensor mask, wire::ViewTensor(message.mask(), field + ".mask", request));
    if (!filter.masks.emplace(message.image(), std::move(mask)).second) {
      return Invalid(field, " is a second mask for image ", message.image());
    }
  }
  return filter;
}

template <typename T>
void WriteList(const std::vector<T>& values, v1::Tensor& message) {
  wire::WriteTensor(
      *Tensor::View({ElementTypeOf<T>(), {std::ssize(values)}}, std::as_bytes(std::span(values))),
      message);
}

void WriteMatches(const engine::MatchList& matches, v1::Matches& message) {
  WriteList(matches.queries, *message.mutable_query());
  WriteList(matches.images, *message.mutable_image());
  WriteList(matches.rows, *message.mutable_row());
  WriteList(matches.distances, *message.mutable_distance());
}

}  // namespace

absl::StatusOr<MatchCall> ReadMatchCall(const std::shared_ptr<const v1::MatchRequest>& request) {
  MatchCall match{.collection = request->collection(),
                  .distance_matrix = request->distance_matrix()};
  OCULA_ASSIGN_OR_RETURN(match.query, wire::ViewTensor(request->query(), "query", request));
  for (const v1::Tensor& image : request->train()) {
    const std::string field = absl::StrCat("train[", match.train.size(), "]");
    OCULA_ASSIGN_OR_RETURN(match.train.emplace_back(), wire::ViewTensor(image, field, request));
  }
  if (!match.collection.empty()) {
    OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", match.collection));
    if (!match.train.empty()) return Invalid("train and collection are both set; give only one");
  }
  OCULA_ASSIGN_OR_RETURN(match.options, ReadOptions(request->options()));
  OCULA_ASSIGN_OR_RETURN(match.filter, ReadFilter(request));
  if (request->has_top_images()) {
    OCULA_RETURN_IF_ERROR(
        engine::CheckRange("top_images", request->top_images(), 1, kMaxTopImages));
    match.top_images = request->top_images();
  }
  if (match.distance_matrix && match.options != MatchOptions{match.options.norm}) {
    return Invalid("distance_matrix is set, so of the options only the norm may be");
  }
  return match;
}

void WriteMatchOutcome(const MatchOutcome& outcome, v1::MatchResponse& response) {
  wire::WriteReport(outcome.report, *response.mutable_report());
  if (const auto* matches = std::get_if<engine::MatchList>(&outcome.result)) {
    WriteMatches(*matches, *response.mutable_matches());
  } else if (const auto* matrix = std::get_if<engine::DistanceMatrix>(&outcome.result)) {
    wire::WriteTensor(matrix->distances, *response.mutable_distance_matrix()->mutable_distances());
    wire::WriteTensor(matrix->images, *response.mutable_distance_matrix()->mutable_images());
  } else {
    for (const RankedImage& ranked : std::get<std::vector<RankedImage>>(outcome.result)) {
      v1::RankedImage& message = *response.add_top_images();
      message.set_image(ranked.image);
      message.set_matches(ranked.matches);
      message.set_label(ranked.label);
    }
  }
}

absl::StatusOr<MatchPairsOptions> ReadPairsOptions(const v1::MatchPairsRequest& request) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", request.collection()));
  MatchPairsOptions options{.min_matches = request.min_matches(), .start = request.start()};
  OCULA_ASSIGN_OR_RETURN(options.match, ReadOptions(request.options()));
  if (!request.has_pairs()) return options;
  OCULA_ASSIGN_OR_RETURN(const Tensor pairs, wire::ViewTensor(request.pairs(), "pairs", nullptr));
  if (pairs.spec() != TensorSpec{ElementType::kInt32, {pairs.spec().rows(), 2}}) {
    return Invalid("pairs is ", pairs.spec().ToString(), "; it must be int32 [pairs, 2]");
  }
  pairs.CopyTo(options.pairs.emplace(pairs.spec().rows()).data(), sizeof(ImagePair));
  return options;
}

void WritePairResults(const engine::PairResults& results, v1::MatchPairsResponse& response) {
  wire::WriteReport(results.report, *response.mutable_report());
  response.set_next_position(results.next_position);
  for (const auto& [position, images, matches] : results.pairs) {
    v1::PairMatches& message = *response.add_pairs();
    message.set_position(position);
    message.set_query_image(images.query_image);
    message.set_train_image(images.train_image);
    WriteMatches(matches, *message.mutable_matches());
  }
}

}  // namespace ocula::server
