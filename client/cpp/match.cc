// The client's searches.
#include <algorithm>

#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/byte_rows.h"
#include "common/wire/report.h"
#include "ocula/client.h"

namespace ocula {
namespace {

void WriteRange(ImageRange range, v1::ImageRange& message) {
  message.set_first(range.first);
  message.set_end(range.end);
}

// Descriptors are compared by value, so floats that are bytes may go as bytes. With a Hamming norm
// their type is an error, and beside wider integers it decides how sums are rounded.
void NarrowDescriptors(const wire::ZeroCopy<v1::MatchRequest>& request, Norm norm) {
  std::vector<v1::Tensor*> sides = wire::TensorsOf(request.message());
  std::erase_if(sides, [](const v1::Tensor* side) {
    return !side->has_data() || side->element_type() == v1::ELEMENT_TYPE_UINT8;
  });
  const auto is_float = [](const v1::Tensor* side) {
    return side->element_type() == v1::ELEMENT_TYPE_FLOAT32;
  };
  if (norm == Norm::kHamming || norm == Norm::kHamming2 || !std::ranges::all_of(sides, is_float))
    return;
  for (v1::Tensor* side : sides) {
    if (!side->hash().empty()) continue;
    const Tensor rows = request.Detach(*side);
    request.Attach(AsBytes(rows).value_or(rows), *side);
  }
}

absl::StatusOr<wire::ZeroCopy<v1::MatchRequest>> MakeRequest(const Input& query,
                                                             const TrainSet& train,
                                                             const MatchOptions& options,
                                                             const MatchFilter& filter) {
  // The server would take it for no collection, and find no matches.
  if (train.collection() == "") return Invalid("the collection's name is empty");
  wire::ZeroCopy<v1::MatchRequest> request;
  WriteInput(query, request, *request->mutable_query());
  for (const Tensor& image : train.images()) request.Attach(image, *request->add_train());
  NarrowDescriptors(request, options.norm);
  request->set_collection(train.collection().value_or(""));
  WriteOptions(options, request, *request->mutable_options());
  for (const ImageRange range : filter.include) WriteRange(range, *request->add_include());
  for (const ImageRange range : filter.exclude) WriteRange(range, *request->add_exclude());
  for (const auto& [image, mask] : filter.masks) {
    v1::ImageMask& added = *request->add_masks();
    added.set_image(image);
    request.Attach(mask, *added.mutable_mask());
  }
  return request;
}

}  // namespace

absl::StatusOr<MatchResult> Client::Match(const Input& query, const TrainSet& train,
                                          const MatchOptions& options,
                                          const MatchFilter& filter) const {
  OCULA_ASSIGN_OR_RETURN(const auto request, MakeRequest(query, train, options, filter));
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::MatchResponse>(*channel_, "Match", request, timeout_));
  MatchResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.matches, ReadMatches(reply->matches(), reply));
  return result;
}

absl::StatusOr<TopImagesResult> Client::TopImages(const Input& query, const TrainSet& train,
                                                  int count, const MatchOptions& options,
                                                  const MatchFilter& filter) const {
  OCULA_ASSIGN_OR_RETURN(const auto request, MakeRequest(query, train, options, filter));
  request->set_top_images(count);
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::MatchResponse>(*channel_, "Match", request, timeout_));
  TopImagesResult result{wire::ReadReport(reply->report())};
  for (const v1::RankedImage& ranked : reply->top_images()) {
    result.images.push_back({ranked.image(), ranked.matches(), ranked.label()});
  }
  return result;
}

absl::StatusOr<DistanceMatrixResult> Client::DistanceMatrix(const Input& query,
                                                            const TrainSet& train, Norm norm,
                                                            const MatchFilter& filter) const {
  OCULA_ASSIGN_OR_RETURN(const auto request, MakeRequest(query, train, {.norm = norm}, filter));
  request->set_distance_matrix(true);
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::MatchResponse>(*channel_, "Match", request, timeout_));
  DistanceMatrixResult result{wire::ReadReport(reply->report())};
  OCULA_ASSIGN_OR_RETURN(result.distances, ViewResult(reply->distance_matrix().distances(), reply));
  OCULA_ASSIGN_OR_RETURN(result.images, ViewResult(reply->distance_matrix().images(), reply));
  return result;
}

}  // namespace ocula
