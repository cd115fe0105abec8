#include "server/collections/collection_routes.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "common/status.h"
#include "common/wire/collection.h"
#include "server/convert/collection.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {
namespace {

// What one call works with.
struct CallSetting : CollectionSetting {
  AdmittedCall& call;
  std::vector<Lease>& reserved;  // For its reply.
};

using Setting = const CallSetting&;
template <typename Request>
using In = const wire::ZeroCopy<Request>&;
template <typename Response>
using Out = const wire::ZeroCopy<Response>&;

constexpr absl::string_view kAfterCollection = "collection:";
constexpr absl::string_view kFromImage = "image:";

absl::StatusOr<std::unique_ptr<Snapshot>> Open(Setting setting, absl::string_view field,
                                               const std::string& name) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName(field, name));
  return setting.store.Open(name, setting.call.caller());
}

absl::StatusOr<int> ReadFirstImage(const std::string& page_token) {
  OCULA_ASSIGN_OR_RETURN(const std::string place, ReadPageToken(kFromImage, page_token));
  int first = 0;
  if (!place.empty() && !absl::SimpleAtoi(place, &first)) return Invalid("page_token is damaged");
  return first;
}

// Checks what every write has.
template <typename Request>
absl::StatusOr<WriteId> BeginWrite(Setting setting, In<Request> request, absl::string_view field,
                                   const std::string& name) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName(field, name));
  OCULA_ASSIGN_OR_RETURN(WriteId write, ReadWriteId(request, request->request_id()));
  write.id = setting.call.grant()->Scoped(write.id);
  return write;
}

absl::Status Create(Setting setting, In<v1::CreateCollectionRequest> request,
                    Out<v1::CreateCollectionResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "name", request->name()));
  OCULA_ASSIGN_OR_RETURN(const auto ttl, ReadTtl(*request));
  OCULA_ASSIGN_OR_RETURN(const auto features, ReadFeatures(*request));
  OCULA_ASSIGN_OR_RETURN(const CollectionInfo info,
                         setting.store.Create(write, request->name(), ttl, features));
  wire::WriteCollection(info, *response->mutable_collection());
  return absl::OkStatus();
}

absl::Status Get(Setting setting, In<v1::GetCollectionRequest> request,
                 Out<v1::GetCollectionResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const auto snapshot, Open(setting, "name", request->name()));
  wire::WriteCollection(snapshot->collection().info, *response->mutable_collection());
  return absl::OkStatus();
}

absl::Status List(Setting setting, In<v1::ListCollectionsRequest> request,
                  Out<v1::ListCollectionsResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const int size, ReadPageSize(request->page_size()));
  OCULA_ASSIGN_OR_RETURN(const std::string after,
                         ReadPageToken(kAfterCollection, request->page_token()));
  OCULA_ASSIGN_OR_RETURN(auto page,
                         setting.store.List(setting.call.grant()->prefix, after, size + 1));
  if (std::ssize(page) > size) {
    page.pop_back();
    response->set_next_page_token(PageToken(kAfterCollection, page.back().name));
  }
  for (const CollectionInfo& info : page) wire::WriteCollection(info, *response->add_collections());
  return absl::OkStatus();
}

absl::Status Clear(Setting setting, In<v1::ClearCollectionRequest> request,
                   Out<v1::ClearCollectionResponse> /*response*/) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "name", request->name()));
  OCULA_RETURN_IF_ERROR(setting.store.Clear(write, request->name()));
  setting.catalog.Refresh(request->name());
  return absl::OkStatus();
}

absl::Status Delete(Setting setting, In<v1::DeleteCollectionRequest> request,
                    Out<v1::DeleteCollectionResponse> /*response*/) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "name", request->name()));
  OCULA_RETURN_IF_ERROR(setting.store.Delete(write, request->name()));
  setting.catalog.Refresh(request->name());
  return absl::OkStatus();
}

absl::Status AddImages(Setting setting, In<v1::AddImagesRequest> request,
                       Out<v1::AddImagesResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "collection", request->collection()));
  OCULA_ASSIGN_OR_RETURN(const auto images, ReadImages(request, setting.limits));
  OCULA_ASSIGN_OR_RETURN(const int first, setting.store.Add(write, request->collection(), images));
  response->set_first_image(first);
  return absl::OkStatus();
}

absl::Status GetImage(Setting setting, In<v1::GetImageRequest> request,
                      Out<v1::GetImageResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const auto snapshot, Open(setting, "collection", request->collection()));
  OCULA_ASSIGN_OR_RETURN(const ImageInfo image, DescribeImage(*snapshot, request->image()));
  const auto admit = [&](int64_t bytes) {
    OCULA_RETURN_IF_ERROR(setting.limits.CheckReply(bytes));
    OCULA_ASSIGN_OR_RETURN(setting.reserved.emplace_back(),
                           setting.call.context().ReserveResult(bytes));
    return absl::OkStatus();
  };
  OCULA_ASSIGN_OR_RETURN(const StoredImage stored, ReadStoredImage(*snapshot, image, admit));
  wire::WriteImageInfo(image, *response->mutable_info());
  response.Attach(stored.descriptors, *response->mutable_descriptors());
  if (image.size != Size{}) response.Attach(stored.keypoints, *response->mutable_keypoints());
  return absl::OkStatus();
}

absl::Status ListImages(Setting setting, In<v1::ListImagesRequest> request,
                        Out<v1::ListImagesResponse> response) {
  OCULA_ASSIGN_OR_RETURN(const int size, ReadPageSize(request->page_size()));
  OCULA_ASSIGN_OR_RETURN(const int first, ReadFirstImage(request->page_token()));
  OCULA_ASSIGN_OR_RETURN(const auto snapshot, Open(setting, "collection", request->collection()));
  OCULA_ASSIGN_OR_RETURN(auto page, snapshot->ListImages(first, size + 1));
  if (std::ssize(page) > size) {
    response->set_next_page_token(PageToken(kFromImage, absl::StrCat(page.back().image)));
    page.pop_back();
  }
  for (const ImageInfo& image : page) wire::WriteImageInfo(image, *response->add_images());
  return absl::OkStatus();
}

absl::Status Check(Setting setting, In<v1::CheckCollectionRequest> request,
                   Out<v1::CheckCollectionResponse> response) {
  // A fraction of a second's reading.
  constexpr int kMostImages = 1000;
  constexpr int64_t kMostBytes = 128 << 20;
  OCULA_ASSIGN_OR_RETURN(int next, ReadFirstImage(request->page_token()));
  OCULA_ASSIGN_OR_RETURN(const auto snapshot, Open(setting, "name", request->name()));
  for (int64_t images = 0, bytes = 0; images < kMostImages && bytes < kMostBytes; ++images) {
    OCULA_ASSIGN_OR_RETURN(const auto checked, snapshot->CheckImage(next));
    if (!checked) return snapshot->CheckCount();
    next = checked->image + 1;
    bytes += checked->bytes;
    if (checked->damage.ok()) continue;
    v1::DamagedImage& damaged = *response->add_damaged();
    damaged.set_image(checked->image);
    damaged.set_message(std::string(checked->damage.message()));
  }
  response->set_next_page_token(PageToken(kFromImage, absl::StrCat(next)));
  return absl::OkStatus();
}

absl::Status RemoveImage(Setting setting, In<v1::RemoveImageRequest> request,
                         Out<v1::RemoveImageResponse> /*response*/) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "collection", request->collection()));
  return setting.store.Remove(write, request->collection(), request->image());
}

absl::Status StageImages(Setting setting, In<v1::StageImagesRequest> request,
                         Out<v1::StageImagesResponse> /*response*/) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "import_id", request->import_id()));
  OCULA_ASSIGN_OR_RETURN(const auto images, ReadImages(request, setting.limits));
  std::vector<int> indices(images.size());
  std::ranges::transform(request->images(), indices.begin(), &v1::IndexedImage::image);
  return setting.store.Stage(write, setting.call.grant()->Scoped(request->import_id()), images,
                             indices);
}

absl::Status Import(Setting setting, In<v1::ImportCollectionRequest> request,
                    Out<v1::ImportCollectionResponse> /*response*/) {
  OCULA_ASSIGN_OR_RETURN(const WriteId write,
                         BeginWrite(setting, request, "import_id", request->import_id()));
  OCULA_ASSIGN_OR_RETURN(const CollectionInfo info, ReadImported(request->collection()));
  OCULA_RETURN_IF_ERROR(setting.store.Import(
      write, setting.call.grant()->Scoped(request->import_id()), info, request->replace()));
  setting.catalog.Refresh(info.name);
  return absl::OkStatus();
}

template <typename Request, typename Response>
ServiceRoute Blocking(const std::string& method, const CollectionSetting& setting,
                      engine::TaskPool& pool,
                      absl::Status (*answer)(Setting, In<Request>, Out<Response>)) {
  ServiceRoute route = TypedRoute<Request>(
      method, setting.tensor_io,
      [setting, &pool, answer](const std::shared_ptr<AdmittedCall>& call, const auto& request,
                               const Delivery& delivery) {
        SubmitFor(call, pool, [setting, answer, call, request, delivery] {
          const wire::ZeroCopy<Response> response;
          std::vector<Lease> reserved;
          const absl::Status status = call->cancelled()
                                          ? absl::CancelledError()
                                          : answer({setting, *call, reserved}, request, response);
          status.ok() ? delivery.Reply(call, response, std::move(reserved)) : call->Finish(status);
        });
        return absl::OkStatus();
      });
  if (&pool == &setting.writers) route.access = Access::kWrite;
  return route;
}

}  // namespace

std::vector<ServiceRoute> CollectionRoutes(const CollectionSetting& setting) {
  return {Blocking("CreateCollection", setting, setting.writers, Create),
          Blocking("GetCollection", setting, setting.readers, Get),
          Blocking("ListCollections", setting, setting.readers, List),
          Blocking("ClearCollection", setting, setting.writers, Clear),
          Blocking("DeleteCollection", setting, setting.writers, Delete),
          Blocking("AddImages", setting, setting.writers, AddImages),
          Blocking("GetImage", setting, setting.readers, GetImage),
          Blocking("ListImages", setting, setting.readers, ListImages),
          Blocking("CheckCollection", setting, setting.readers, Check),
          Blocking("RemoveImage", setting, setting.writers, RemoveImage),
          Blocking("StageImages", setting, setting.writers, StageImages),
          Blocking("ImportCollection", setting, setting.writers, Import)};
}

}  // namespace ocula::server
