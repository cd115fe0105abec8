// Features, verification, and searching by them.
#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/wire/report.h"
#include "ocula/client.h"

namespace ocula {
namespace {

absl::StatusOr<FeaturesResult> CallFeatures(const Channel& channel, absl::Duration timeout,
                                            const wire::ZeroCopy<v1::FeaturesRequest>& request,
                                            const Input& image, const FeatureOptions& options) {
  WriteInput(image, request, *request->mutable_image());
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::FeaturesResponse>(channel, "Features", request, timeout));
  FeaturesResult result{wire::ReadReport(reply->report()), {.options = options}};
  OCULA_ASSIGN_OR_RETURN(result.features.keypoints, ViewResult(reply->keypoints(), reply));
  OCULA_ASSIGN_OR_RETURN(result.features.descriptors, ViewResult(reply->descriptors(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor size, ViewResult(reply->size(), reply));
  const std::vector<int> sides = size.ToVector<int>();
  if (sides.size() == 2) result.features.size = {sides[0], sides[1]};
  return result;
}

template <typename Response>
absl::StatusOr<VerifyResult> ReadVerified(const wire::ZeroCopy<Response>& reply) {
  OCULA_ASSIGN_OR_RETURN(const Tensor matrix, ViewResult(reply->matrix(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor plane, ViewResult(reply->plane(), reply));
  OCULA_ASSIGN_OR_RETURN(const Tensor counts, ViewResult(reply->counts(), reply));
  VerifyResult result{wire::ReadReport(reply->report()), GeometryOf(matrix, plane, counts)};
  OCULA_ASSIGN_OR_RETURN(result.inliers, ViewResult(reply->inliers(), reply));
  return result;
}

absl::StatusOr<SearchResult> CallSearch(const Channel& channel, absl::Duration timeout,
                                        const wire::ZeroCopy<v1::SearchRequest>& request,
                                        const std::string& collection,
                                        const SearchOptions& options) {
  request->set_collection(collection);
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::SearchResponse>(channel, "Search", request, timeout));
  SearchResult result{wire::ReadReport(reply->report())};
  for (const v1::SearchHit& hit : reply->hits())
    result.hits.push_back({hit.image(), hit.label(), hit.matches(), hit.inliers(),
                           ReadMatrix(hit.matrix()).value_or(Matrix{})});
  return result;
}

}  // namespace

absl::StatusOr<FeaturesResult> Client::FindFeatures(const Input& image,
                                                    const FeatureOptions& options,
                                                    const std::optional<Input>& mask) const {
  const wire::ZeroCopy<v1::FeaturesRequest> request;
  if (mask) WriteInput(*mask, request, *request->mutable_mask());
  return CallFeatures(*channel_, timeout_, request, image, options);
}

absl::StatusOr<FeaturesResult> Client::Describe(const Input& image, const Tensor& keypoints,
                                                const FeatureOptions& options) const {
  const wire::ZeroCopy<v1::FeaturesRequest> request;
  request.Attach(keypoints, *request->mutable_keypoints());
  return CallFeatures(*channel_, timeout_, request, image, options);
}

absl::StatusOr<VerifyResult> Client::Verify(const Tensor& points, const Tensor& other_points,
                                            const VerifyOptions& options) const {
  const wire::ZeroCopy<v1::VerifyRequest> request;
  request.Attach(points, *request->mutable_points());
  request.Attach(other_points, *request->mutable_other_points());
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::VerifyResponse>(*channel_, "Verify", request, timeout_));
  return ReadVerified(reply);
}

absl::StatusOr<VerifyResult> Client::Register(const Input& image, const Input& other_image,
                                              const RegisterOptions& options) const {
  const wire::ZeroCopy<v1::RegisterRequest> request;
  WriteInput(image, request, *request->mutable_image());
  WriteInput(other_image, request, *request->mutable_other_image());
  WriteOptions(options, request, *request->mutable_options());
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::RegisterResponse>(*channel_, "Register", request, timeout_));
  OCULA_ASSIGN_OR_RETURN(VerifyResult result, ReadVerified(reply));
  OCULA_ASSIGN_OR_RETURN(result.points, ViewResult(reply->points(), reply));
  OCULA_ASSIGN_OR_RETURN(result.other_points, ViewResult(reply->other_points(), reply));
  return result;
}

absl::StatusOr<SearchResult> Collection::Search(const Input& image,
                                                const SearchOptions& options) const {
  const wire::ZeroCopy<v1::SearchRequest> request;
  WriteInput(image, request, *request->mutable_image());
  return CallSearch(*channel_, timeout_, request, name_, options);
}

absl::StatusOr<SearchResult> Collection::Search(const Features& query,
                                                const SearchOptions& options) const {
  const wire::ZeroCopy<v1::SearchRequest> request;
  request.Attach(query.keypoints, *request->mutable_keypoints());
  request.Attach(query.descriptors, *request->mutable_descriptors());
  if (query.options) WriteOptions(*query.options, request, *request->mutable_features());
  return CallSearch(*channel_, timeout_, request, name_, options);
}

}  // namespace ocula
