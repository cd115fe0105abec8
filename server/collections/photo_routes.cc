#include "server/collections/photo_routes.h"

#include "common/status.h"
#include "common/wire/report.h"
#include "ocula/v1/collection.pb.h"
#include "ocula/v1/search.pb.h"
#include "server/rpc/typed_route.h"

namespace ocula::server {
namespace {

using Photos = wire::ZeroCopy<v1::AddPhotosRequest>;

wire::ZeroCopyMessage HitsReply(const Searches::Hits& found) {
  wire::ZeroCopy<v1::SearchResponse> reply;
  wire::WriteReport(found.report, *reply->mutable_report());
  for (const auto& [image, label, matches, inliers, matrix] : found.hits) {
    v1::SearchHit& hit = *reply->add_hits();
    hit.set_image(image);
    hit.set_label(label);
    hit.set_matches(matches);
    hit.set_inliers(inliers);
    hit.mutable_matrix()->Assign(matrix.begin(), matrix.end());
  }
  return reply;
}

// The store is not held while the device works. It checks later that the features still suit.
absl::StatusOr<Searches::Found> FeaturesToAdd(Store& store, const Searches& searches,
                                              const Photos& request,
                                              const RequestContext& context) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName("collection", request->collection()));
  OCULA_ASSIGN_OR_RETURN(const std::vector<NamedTensor> images, ReadPhotos(request));
  OCULA_ASSIGN_OR_RETURN(std::unique_ptr<Snapshot> snapshot,
                         store.Open(request->collection(), context.caller));
  const CollectionInfo collection = snapshot->collection().info;
  snapshot.reset();
  return searches.FindFeatures(collection, images, context);
}

absl::StatusOr<wire::ZeroCopyMessage> StoreFeatures(Store& store, const Grant& grant,
                                                    const Photos& request,
                                                    const std::vector<Features>& features) {
  OCULA_ASSIGN_OR_RETURN(WriteId write, ReadWriteId(request, request->request_id()));
  write.id = grant.Scoped(write.id);
  std::vector<ImageToStore> images;
  images.reserve(features.size());
  for (const auto& [keypoints, descriptors, size, options] : features)
    images.push_back({descriptors, descriptors.type(),
                      request->images(static_cast<int>(images.size())).label(), keypoints, size,
                      options});
  OCULA_ASSIGN_OR_RETURN(const int first, store.Add(write, request->collection(), images));
  wire::ZeroCopy<v1::AddPhotosResponse> reply;
  reply->set_first_image(first);
  return reply;
}

}  // namespace

// The transport keeps a route, and so its `record`, until every call is gone.
ServiceRoute SearchRoute(const CollectionSetting& setting, Searches& searches,
                         engine::TaskPool& pool, std::function<void(const Report&)> record) {
  return TypedRoute<v1::SearchRequest>(
      "Search", setting.tensor_io,
      [&searches, &pool, record = std::move(record)](const std::shared_ptr<AdmittedCall>& call,
                                                     const auto& request,
                                                     const Delivery& delivery) {
        OCULA_ASSIGN_OR_RETURN(const SearchCall search, ReadSearchCall(request));
        SubmitFor(call, pool, [&searches, &record, search, call, delivery] {
          const auto found =
              RefusingIfOutOfMemory([&] { return searches.SearchImages(search, call->context()); });
          if (!found.ok()) return call->Finish(found.status());
          record(found->report);
          delivery.Reply(call, HitsReply(*found), {});
        });
        return absl::OkStatus();
      });
}

ServiceRoute AddPhotosRoute(const CollectionSetting& setting, Searches& searches,
                            engine::TaskPool& pool, std::function<void(const Report&)> record) {
  ServiceRoute route = TypedRoute<v1::AddPhotosRequest>(
      "AddPhotos", setting.tensor_io,
      [setting, &searches, &pool, record = std::move(record)](
          const std::shared_ptr<AdmittedCall>& call, const Photos& request,
          const Delivery& delivery) {
        SubmitFor(call, pool, [&setting, &searches, &record, call, request, delivery] {
          auto found = RefusingIfOutOfMemory(
              [&] { return FeaturesToAdd(setting.store, searches, request, call->context()); });
          if (!found.ok()) return call->Finish(found.status());
          record(found->report);
          SubmitFor(call, setting.writers,
                    [&store = setting.store, call, request, delivery, made = *std::move(found)] {
                      if (call->cancelled()) return call->Finish(absl::CancelledError());
                      const auto reply =
                          StoreFeatures(store, *call->grant(), request, made.features);
                      reply.ok() ? delivery.Reply(call, *reply, {}) : call->Finish(reply.status());
                    });
        });
        return absl::OkStatus();
      });
  route.access = Access::kWrite;
  return route;
}

}  // namespace ocula::server
