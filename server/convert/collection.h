// The parts of collections' requests, checked and in the store's terms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/wire/zero_copy.h"
#include "engine/core/traits.h"
#include "ocula/match_options.h"
#include "server/collections/store/store.h"

namespace ocula::v1 {
class AddImagesRequest;
class AddPhotosRequest;
class Collection;
class CreateCollectionRequest;
class SearchRequest;
class StageImagesRequest;
}  // namespace ocula::v1

namespace ocula::server {

absl::Status CheckCollectionName(absl::string_view field, const std::string& name);

absl::StatusOr<WriteId> ReadWriteId(const wire::ZeroCopyMessage& request, const std::string& id);
absl::StatusOr<std::optional<absl::Duration>> ReadTtl(const v1::CreateCollectionRequest& request);
absl::StatusOr<std::optional<FeatureOptions>> ReadFeatures(
    const v1::CreateCollectionRequest& request);
// They may view the request's bytes.
absl::StatusOr<std::vector<ImageToStore>> ReadImages(
    const wire::ZeroCopy<v1::AddImagesRequest>& request, const engine::Limits& limits = {});
absl::StatusOr<std::vector<ImageToStore>> ReadImages(
    const wire::ZeroCopy<v1::StageImagesRequest>& request, const engine::Limits& limits = {});
absl::StatusOr<CollectionInfo> ReadImported(const v1::Collection& message);

// The images, named for errors. Their labels are checked too.
absl::StatusOr<std::vector<NamedTensor>> ReadPhotos(
    const wire::ZeroCopy<v1::AddPhotosRequest>& request);

struct SearchCall {
  std::string collection;
  std::optional<Tensor> image;
  Features query;  // Unless there is an image.
  SearchOptions options;
};
absl::StatusOr<SearchCall> ReadSearchCall(const wire::ZeroCopy<v1::SearchRequest>& request);

// An image's descriptors as they were added, once `admit` has accepted their spec.
absl::StatusOr<Tensor> ReadDescriptors(Snapshot& snapshot, const ImageInfo& image,
                                       const std::function<absl::Status(const TensorSpec&)>& admit);

// The same with its keypoints. `admit` gets the bytes of both.
absl::StatusOr<StoredImage> ReadStoredImage(Snapshot& snapshot, const ImageInfo& image,
                                            const std::function<absl::Status(int64_t)>& admit);

absl::StatusOr<int> ReadPageSize(int page_size);

// A token holds a place in a list, and the kind of list.
std::string PageToken(absl::string_view kind, absl::string_view place);
// Empty for an empty token.
absl::StatusOr<std::string> ReadPageToken(absl::string_view kind, const std::string& token);

}  // namespace ocula::server
