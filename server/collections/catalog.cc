#include "server/collections/catalog.h"

#include <algorithm>

#include "common/status.h"
#include "server/collections/store/records.h"

namespace ocula::server {
namespace {

TensorSpec SpecOf(const CollectionInfo& info) {
  return {info.element_type.value_or(ElementType::kUint8), {info.rows, info.length}};
}

}  // namespace

struct Catalog::Entry {
  // Held from before a snapshot is taken, so that the layout never has to go back.
  std::mutex mutex;
  StoredCollection seen;
  std::shared_ptr<const engine::Layout> layout;
};

absl::Status Catalog::CatchUp(Entry& entry, Snapshot& snapshot) const {
  const StoredCollection& now = snapshot.collection();
  if (entry.layout == nullptr || entry.seen.generation != now.generation ||
      entry.seen.epoch != now.epoch) {
    entry.layout = std::make_shared<const engine::Layout>();
    entry.seen = {.generation = now.generation, .epoch = now.epoch};
  }
  const StoredCollection& seen = entry.seen;
  if (seen.info.next_image == now.info.next_image && seen.info.images == now.info.images) {
    return absl::OkStatus();
  }
  OCULA_ASSIGN_OR_RETURN(const std::vector<int> removed,
                         snapshot.ListRemovals(seen.removed_images()));
  // In pages, since the labels come too.
  constexpr int kPageSize = 4096;
  std::vector<engine::ImageSize> added;
  for (int next = seen.info.next_image; next < now.info.next_image;) {
    OCULA_ASSIGN_OR_RETURN(const std::vector<ImageInfo> page, snapshot.ListImages(next, kPageSize));
    for (const ImageInfo& image : page) added.push_back({image.image, image.rows});
    next = page.size() < kPageSize ? now.info.next_image : page.back().image + 1;
  }
  const int64_t listed =
      seen.info.images + std::ssize(added) -
      std::ranges::count_if(removed, [&](int image) { return image < seen.info.next_image; });
  if (listed != now.info.images) return MissingImages(now.info.name, listed, now.info.images);
  const int max_segment_rows = engine::MaxSegmentRows(SpecOf(now.info), least_budget_bytes_);
  auto layout = std::make_shared<engine::Layout>(*entry.layout);
  layout->Remove(removed, max_segment_rows);
  layout->Append(added, max_segment_rows);
  entry.layout = std::move(layout);
  entry.seen = now;
  return absl::OkStatus();
}

absl::StatusOr<OpenCollection> Catalog::Open(const std::string& name, Caller caller) {
  std::unique_lock lock(mutex_);
  const auto entry = entries_.try_emplace(name, std::make_shared<Entry>()).first->second;
  lock.unlock();

  const std::lock_guard catching_up(entry->mutex);
  absl::StatusOr<std::unique_ptr<Snapshot>> opened = store_.Open(name, caller);
  if (!opened.ok()) {
    lock.lock();
    if (absl::IsNotFound(opened.status()) || entry->layout == nullptr) entries_.erase(name);
    return opened.status();
  }
  Snapshot& snapshot = **opened;
  OCULA_RETURN_IF_ERROR(CatchUp(*entry, snapshot));
  const StoredCollection& collection = snapshot.collection();
  decltype(engine::TrainSet::read_keypoints) read_keypoints;
  if (collection.info.has_keypoints)
    read_keypoints = std::bind_front(&Snapshot::ReadKeypoints, &snapshot);
  return OpenCollection{*std::move(opened),
                        {.name = absl::StrCat("collection ", Quoted(name)),
                         .spec = SpecOf(collection.info),
                         .is_byte_valued = collection.info.element_type == ElementType::kFloat32 &&
                                           collection.wide_images == 0,
                         .layout = entry->layout,
                         .read_piece =
                             [&snapshot](const engine::Piece& piece) {
                               return snapshot.ReadRows(piece.image, piece.first_row, piece.rows);
                             },
                         .read_keypoints = std::move(read_keypoints),
                         .cache = &cache_}};
}

void Catalog::Refresh(const std::string& name) {
  if (const std::lock_guard lock(mutex_); !entries_.contains(name)) return;
  Open(name).IgnoreError();
  cache_.Sweep();
}

void Catalog::RefreshAll() {
  std::unique_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  lock.unlock();
  for (const std::string& name : names) Open(name).IgnoreError();
  cache_.Sweep();
}

}  // namespace ocula::server
