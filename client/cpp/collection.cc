// The calls that make, change and read collections.
#include "ocula/collection.h"

#include <random>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/call.h"
#include "client/cpp/replies.h"
#include "client/cpp/requests.h"
#include "common/byte_rows.h"
#include "common/wire/collection.h"
#include "common/wire/indexed_image.h"
#include "common/wire/report.h"
#include "ocula/client.h"

namespace ocula {
namespace {

std::string RequestId(const WriteSettings& write) {
  if (!write.request_id.empty()) return write.request_id;
  // A seeded generator would repeat itself in a forked process.
  std::random_device random;
  std::string id;
  for (int word = 0; word < 4; ++word) absl::StrAppend(&id, absl::Hex(random(), absl::kZeroPad8));
  return id;
}

// Passes each page of a list to `read`.
template <typename Response, typename Request, typename Reader>
absl::Status ReadPages(const Channel& channel, const char* method,
                       const wire::ZeroCopy<Request>& request, absl::Duration timeout,
                       const Reader& read) {
  constexpr int kLargestPage = 1000;
  if constexpr (requires { request->page_size(); }) request->set_page_size(kLargestPage);
  do {
    OCULA_ASSIGN_OR_RETURN(const auto page, Call<Response>(channel, method, request, timeout));
    read(*page);
    request->set_page_token(page->next_page_token());
  } while (!request->page_token().empty());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Collection> Client::CreateCollection(
    const std::string& name, std::optional<absl::Duration> ttl, const WriteSettings& write,
    const std::optional<FeatureOptions>& features) const {
  const wire::ZeroCopy<v1::CreateCollectionRequest> request;
  request->set_name(name);
  if (ttl) wire::WriteDuration(*ttl, *request->mutable_ttl());
  if (features) WriteOptions(*features, request, *request->mutable_features());
  request->set_request_id(RequestId(write));
  OCULA_RETURN_IF_ERROR(
      Call<v1::CreateCollectionResponse>(*channel_, "CreateCollection", request, timeout_)
          .status());
  return Collection(*this, name);
}

absl::StatusOr<std::vector<CollectionInfo>> Client::ListCollections() const {
  std::vector<CollectionInfo> collections;
  OCULA_RETURN_IF_ERROR(ReadPages<v1::ListCollectionsResponse>(
      *channel_, "ListCollections", wire::ZeroCopy<v1::ListCollectionsRequest>(), timeout_,
      [&](const auto& page) {
        for (const auto& each : page.collections())
          collections.push_back(wire::ReadCollection(each));
      }));
  return collections;
}

Collection::Collection(const Client& client, std::string name)
    : channel_(client.channel_), timeout_(client.timeout_), name_(std::move(name)) {}

absl::StatusOr<CollectionInfo> Collection::Describe() const {
  const wire::ZeroCopy<v1::GetCollectionRequest> request;
  request->set_name(name_);
  OCULA_ASSIGN_OR_RETURN(const auto reply, Call<v1::GetCollectionResponse>(
                                               *channel_, "GetCollection", request, timeout_));
  return wire::ReadCollection(reply->collection());
}

absl::StatusOr<int> Collection::Add(const NewImage& image, const WriteSettings& write) const {
  return AddMany({image}, write);
}

absl::StatusOr<int> Collection::AddMany(const std::vector<NewImage>& images,
                                        const WriteSettings& write) const {
  const wire::ZeroCopy<v1::AddImagesRequest> request;
  request->set_collection(name_);
  request->set_request_id(RequestId(write));
  for (const NewImage& image : images) {
    v1::NewImage& added = *request->add_images();
    const std::optional<Tensor> bytes = AsBytes(image.descriptors);
    request.Attach(bytes.value_or(image.descriptors), *added.mutable_descriptors());
    added.set_as_float32(bytes.has_value());
    added.set_label(image.label);
    if (image.size == Size{} && image.keypoints.empty()) continue;
    wire::ToWire(image.size, *added.mutable_size());
    request.Attach(image.keypoints, *added.mutable_keypoints());
    if (image.features) WriteOptions(*image.features, request, *added.mutable_features());
  }
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::AddImagesResponse>(*channel_, "AddImages", request, timeout_));
  return reply->first_image();
}

absl::StatusOr<int> Collection::AddPhotos(const std::vector<NewPhoto>& photos,
                                          const WriteSettings& write) const {
  const wire::ZeroCopy<v1::AddPhotosRequest> request;
  request->set_collection(name_);
  request->set_request_id(RequestId(write));
  for (const NewPhoto& photo : photos) {
    v1::NewPhoto& added = *request->add_images();
    WriteInput(photo.image, request, *added.mutable_image());
    added.set_label(photo.label);
  }
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::AddPhotosResponse>(*channel_, "AddPhotos", request, timeout_));
  return reply->first_image();
}

absl::StatusOr<StoredImage> Collection::Get(int image) const {
  const wire::ZeroCopy<v1::GetImageRequest> request;
  request->set_collection(name_);
  request->set_image(image);
  OCULA_ASSIGN_OR_RETURN(const auto reply,
                         Call<v1::GetImageResponse>(*channel_, "GetImage", request, timeout_));
  StoredImage stored{wire::ReadImageInfo(reply->info())};
  OCULA_ASSIGN_OR_RETURN(stored.descriptors, ViewResult(reply->descriptors(), reply));
  OCULA_ASSIGN_OR_RETURN(stored.keypoints, ViewResult(reply->keypoints(), reply));
  return stored;
}

absl::StatusOr<std::vector<ImageInfo>> Collection::Images() const {
  const wire::ZeroCopy<v1::ListImagesRequest> request;
  request->set_collection(name_);
  std::vector<ImageInfo> images;
  OCULA_RETURN_IF_ERROR(ReadPages<v1::ListImagesResponse>(
      *channel_, "ListImages", request, timeout_, [&](const auto& page) {
        for (const auto& each : page.images()) images.push_back(wire::ReadImageInfo(each));
      }));
  return images;
}

absl::StatusOr<std::vector<DamagedImage>> Collection::Check() const {
  const wire::ZeroCopy<v1::CheckCollectionRequest> request;
  request->set_name(name_);
  std::vector<DamagedImage> damaged;
  OCULA_RETURN_IF_ERROR(ReadPages<v1::CheckCollectionResponse>(
      *channel_, "CheckCollection", request, timeout_, [&](const auto& page) {
        for (const auto& each : page.damaged()) damaged.push_back({each.image(), each.message()});
      }));
  return damaged;
}

absl::Status Collection::Remove(int image, const WriteSettings& write) const {
  const wire::ZeroCopy<v1::RemoveImageRequest> request;
  request->set_collection(name_);
  request->set_image(image);
  request->set_request_id(RequestId(write));
  return Call<v1::RemoveImageResponse>(*channel_, "RemoveImage", request, timeout_).status();
}

absl::Status Collection::Clear(const WriteSettings& write) const {
  const wire::ZeroCopy<v1::ClearCollectionRequest> request;
  request->set_name(name_);
  request->set_request_id(RequestId(write));
  return Call<v1::ClearCollectionResponse>(*channel_, "ClearCollection", request, timeout_)
      .status();
}

absl::Status Collection::Delete(const WriteSettings& write) const {
  const wire::ZeroCopy<v1::DeleteCollectionRequest> request;
  request->set_name(name_);
  request->set_request_id(RequestId(write));
  return Call<v1::DeleteCollectionResponse>(*channel_, "DeleteCollection", request, timeout_)
      .status();
}

absl::Status Collection::Export(const std::function<absl::Status(const CollectionInfo&)>& begin,
                                const std::function<absl::Status(const StoredImage&)>& add) const {
  const wire::ZeroCopy<v1::ExportCollectionRequest> request;
  request->set_name(name_);
  const auto stream =
      channel_->Open("/ocula.v1.OculaService/ExportCollection", request, Channel::Requests::kOne);
  for (bool is_first = true;; is_first = false) {
    OCULA_ASSIGN_OR_RETURN(const auto reply, Read<v1::ExportCollectionResponse>(*stream));
    if (!reply) return is_first ? absl::InternalError("the export is empty") : absl::OkStatus();
    if (is_first) OCULA_RETURN_IF_ERROR(begin(wire::ReadCollection(reply->collection())));
    for (const v1::IndexedImage& image : reply->images()) {
      OCULA_ASSIGN_OR_RETURN(const Tensor rows, ViewResult(image.descriptors(), reply));
      OCULA_ASSIGN_OR_RETURN(const Tensor keypoints, ViewResult(image.keypoints(), reply));
      const ImageInfo info{image.image(), static_cast<int>(rows.spec().rows()), image.label(),
                           wire::FromWire(image.size())};
      OCULA_RETURN_IF_ERROR(add({info, rows, keypoints}));
    }
  }
}

absl::Status Collection::Import(
    const CollectionInfo& info,
    const std::function<absl::StatusOr<std::optional<StoredImage>>()>& next, bool replace) const {
  // The server would say so too, but only after the upload.
  absl::Status existing = Describe().status();
  if (!existing.ok() && !absl::IsNotFound(existing)) return existing;
  if (existing.ok() && !replace) {
    return absl::AlreadyExistsError(
        absl::StrCat("collection \"", absl::Utf8SafeCHexEscape(name_), "\" already exists"));
  }
  const std::string import_id = RequestId({});
  wire::ImageBatch<v1::StageImagesRequest> batch;
  while (true) {
    OCULA_ASSIGN_OR_RETURN(const std::optional<StoredImage> image, next());
    if (!image || !batch.HasRoomFor(*image)) {
      const auto staging = std::exchange(batch, {}).payload();
      staging->set_import_id(import_id);
      staging->set_request_id(RequestId({}));
      OCULA_RETURN_IF_ERROR(
          Call<v1::StageImagesResponse>(*channel_, "StageImages", staging, timeout_).status());
    }
    if (!image) break;
    const auto owned = [](const Tensor& tensor) {
      return tensor.owner() ? tensor : tensor.Clone();
    };
    batch.Add({image->info, owned(image->descriptors), owned(image->keypoints)});
  }
  const wire::ZeroCopy<v1::ImportCollectionRequest> request;
  request->set_import_id(import_id);
  wire::WriteCollection(info, *request->mutable_collection());
  request->mutable_collection()->set_name(name_);
  request->set_replace(replace);
  request->set_request_id(RequestId({}));
  return Call<v1::ImportCollectionResponse>(*channel_, "ImportCollection", request, timeout_)
      .status();
}

PairStream Collection::MatchPairs(const MatchPairsOptions& options) const {
  const wire::ZeroCopy<v1::MatchPairsRequest> request;
  request->set_collection(name_);
  WriteOptions(options, request, *request);
  return {channel_->Open("/ocula.v1.OculaService/MatchPairs", request, Channel::Requests::kOne),
          options.start};
}

}  // namespace ocula
