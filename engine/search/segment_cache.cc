#include "engine/search/segment_cache.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "common/status.h"

namespace ocula::engine {

struct SegmentCache::Entry {
  // It also keeps the segment's address, which is in the key, from being used again.
  std::weak_ptr<const Segment> segment;
  int64_t bytes = 0;
  int pins = 0;
  int64_t last_use = 0;

  std::mutex loading;  // It guards the tensor. The cache's mutex guards the rest.
  std::optional<ResidentTensor> tensor;
};

int64_t SegmentCache::BudgetOf(const Device& device) const {
  // The rest is for streams, and for the gaps between copies.
  const int64_t most = device.traits().resident_bytes / 4 * 3;
  return budget_bytes_ > 0 ? std::min(budget_bytes_, most) : most;
}

bool SegmentCache::Holds(const Device& device, const Wanted& wanted) const {
  const std::lock_guard lock(mutex_);
  return entries_.contains({&device, wanted.segment.get(), wanted.form});
}

int64_t SegmentCache::BytesHeld(const Device& device, const Layout& layout) const {
  const std::lock_guard lock(mutex_);
  int64_t bytes = 0;
  for (const auto& segment : layout.segments()) {
    const auto end =
        entries_.upper_bound({&device, segment.get(), std::numeric_limits<int>::max()});
    for (auto form = entries_.lower_bound({&device, segment.get(), 0}); form != end; ++form) {
      bytes += form->second->bytes;
    }
  }
  return bytes;
}

bool SegmentCache::ShrinkTo(const Device& device, int64_t bytes) {
  int64_t held = 0, pinned = 0;
  std::vector<decltype(entries_)::iterator> idle;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (std::get<0>(entry->first) != &device) continue;
    held += entry->second->bytes;
    if (entry->second->pins > 0) pinned += entry->second->bytes;
    if (entry->second->pins == 0) idle.push_back(entry);
  }
  std::ranges::sort(idle, {}, [](const auto& entry) {
    return entry->second->segment.expired() ? 0 : entry->second->last_use;
  });
  for (auto entry = idle.begin(); entry != idle.end() && held > bytes; ++entry) {
    held -= (*entry)->second->bytes;
    entries_.erase(*entry);
  }
  return pinned <= bytes;
}

SegmentCache::Entries SegmentCache::Pin(const Device& device, const std::vector<Wanted>& wanted) {
  const std::lock_guard turn(turn_);
  std::unique_lock lock(mutex_);
  Entries pinned;
  bool grew = false;
  for (const auto& [segment, form, bytes] : wanted) {
    std::shared_ptr<Entry>& entry = entries_[{&device, segment.get(), form}];
    if (entry == nullptr) {
      entry = std::make_shared<Entry>(segment, bytes);
      grew = true;
    }
    ++entry->pins;
    entry->last_use = ++uses_;
    pinned.push_back(entry);
  }
  if (grew) unpinned_.wait(lock, [&] { return ShrinkTo(device, BudgetOf(device)); });
  return pinned;
}

void SegmentCache::Unpin(Entries entries) {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : entries) --entry->pins;
  entries.clear();  // Whoever evicts one must be the one to free it.
  unpinned_.notify_all();
}

absl::StatusOr<ResidentTensor> SegmentCache::Fill(const Device& device, Entry& entry,
                                                  const Segment& segment, const Load& load) {
  const std::lock_guard loading(entry.loading);
  if (entry.tensor && !IsLost(*entry.tensor->block)) return *entry.tensor;
  absl::StatusOr<ResidentTensor> loaded = load(segment);
  // Streams share the memory, and its free ranges may be small.
  if (IsNoResidentRoom(loaded.status())) {
    std::unique_lock lock(mutex_);
    ShrinkTo(device, 0);
    lock.unlock();
    loaded = load(segment);
  }
  if (loaded.ok()) entry.tensor = *loaded;
  return loaded;
}

absl::StatusOr<SegmentCache::Lease> SegmentCache::Acquire(const Device& device,
                                                          const std::vector<Wanted>& wanted,
                                                          const Load& load) {
  struct Held {
    ~Held() {
      tensors.clear();
      cache.Unpin(std::move(entries));
    }

    SegmentCache& cache;
    Entries entries;
    std::vector<ResidentTensor> tensors;
  };
  const auto held = std::make_shared<Held>(*this, Pin(device, wanted));
  for (size_t i = 0; i < wanted.size(); ++i) {
    OCULA_ASSIGN_OR_RETURN(held->tensors.emplace_back(),
                           Fill(device, *held->entries[i], *wanted[i].segment, load));
  }
  return Lease(held, &held->tensors);
}

int64_t SegmentCache::BytesHeld(const Device& device) const {
  const std::lock_guard lock(mutex_);
  int64_t bytes = 0;
  for (const auto& [key, entry] : entries_) bytes += std::get<0>(key) == &device ? entry->bytes : 0;
  return bytes;
}

void SegmentCache::Sweep() {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) {
    return entry.second->pins == 0 && entry.second->segment.expired();
  });
}

}  // namespace ocula::engine
