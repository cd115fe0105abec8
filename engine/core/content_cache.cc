#include "engine/core/content_cache.h"

#include <algorithm>

namespace ocula::engine {

std::any ContentCache::FindAny(Caller owner, const std::string& name, Time now) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find({owner.id, name});
  if (found == by_name_.end()) return {};
  by_use_.splice(by_use_.end(), by_use_, found->second);
  found->second->last_use = now;
  return found->second->thing;
}

void ContentCache::AddAny(Caller owner, const std::string& name, std::any thing, int64_t bytes,
                          Time now) {
  // Its name and its places in the list and the map are most of a tiny thing's cost.
  constexpr int64_t kOverheadBytes = 1024;
  const std::lock_guard lock(mutex_);
  if (!CouldKeep(bytes) || by_name_.contains({owner.id, name})) return;
  bytes += kOverheadBytes;
  by_name_[{owner.id, name}] =
      by_use_.insert(by_use_.end(), {owner, name, std::move(thing), bytes, now});
  held_.Add(owner, bytes);
  while (held_.total() > max_bytes_) {
    const bool is_stale = now - by_use_.front().last_use > kStaleAfter;
    Drop(is_stale ? by_use_.begin()
                  : std::ranges::find(by_use_, held_.WhoGivesWay(owner, 0).value_or(owner),
                                      &Entry::owner));
  }
}

void ContentCache::DropExpired(Time now) {
  const std::lock_guard lock(mutex_);
  while (!by_use_.empty() && now - by_use_.front().last_use > kLife) Drop(by_use_.begin());
}

int64_t ContentCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return held_.total();
}

void ContentCache::Drop(Entries::iterator entry) {
  held_.Add(entry->owner, -entry->bytes);
  by_name_.erase({entry->owner.id, entry->name});
  by_use_.erase(entry);
}

}  // namespace ocula::engine
