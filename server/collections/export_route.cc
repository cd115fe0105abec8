#include "server/collections/export_route.h"

#include "common/status.h"
#include "common/wire/collection.h"
#include "common/wire/indexed_image.h"
#include "server/convert/collection.h"
#include "server/rpc/reply_writer.h"

namespace ocula::server {
namespace {

constexpr int kPageSize = 1000;

absl::Status Export(const CollectionSetting& setting, const RequestContext& context,
                    const std::string& name, ReplyWriter& writer) {
  OCULA_RETURN_IF_ERROR(CheckCollectionName("name", name));
  OCULA_ASSIGN_OR_RETURN(const auto snapshot, setting.store.Open(name, context.caller));
  OCULA_RETURN_IF_ERROR(snapshot->CheckCount());
  Lease reserved;  // For the latest image. A batch holds little beyond one.
  wire::ImageBatch<v1::ExportCollectionResponse> batch;
  wire::WriteCollection(snapshot->collection().info, *batch.payload()->mutable_collection());
  for (int next = 0;;) {
    OCULA_ASSIGN_OR_RETURN(const auto page, snapshot->ListImages(next, kPageSize));
    if (page.empty()) return writer.Write(batch.payload());
    for (const ImageInfo& image : page) {
      const auto admit = [&](int64_t bytes) {
        OCULA_RETURN_IF_ERROR(
            Prefixed(absl::StrCat("image ", image.image, ": "), setting.limits.CheckReply(bytes)));
        reserved.reset();
        OCULA_ASSIGN_OR_RETURN(reserved, context.ReserveResult(bytes));
        return absl::OkStatus();
      };
      OCULA_ASSIGN_OR_RETURN(const StoredImage stored, ReadStoredImage(*snapshot, image, admit));
      if (!batch.HasRoomFor(stored)) {
        OCULA_RETURN_IF_ERROR(writer.Write(std::exchange(batch, {}).payload()));
      }
      batch.Add(stored);
    }
    next = page.back().image + 1;
  }
}

}  // namespace

ServiceRoute ExportRoute(const CollectionSetting& setting, engine::TaskPool& pool,
                         absl::Duration idle_timeout) {
  return BlockingStreamRoute<v1::ExportCollectionRequest>(
      "ExportCollection", setting.tensor_io, pool, idle_timeout,
      [setting](const std::shared_ptr<AdmittedCall>& call, const auto& request,
                ReplyWriter& writer) {
        return Export(setting, call->context(), request->name(), writer);
      });
}

}  // namespace ocula::server
