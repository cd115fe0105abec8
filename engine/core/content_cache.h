// What callers have sent once to use often, and what has been computed from that alone.
#pragma once

#include <any>
#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "absl/strings/str_cat.h"
#include "common/fair_share.h"

namespace ocula::engine {

// Immutable things by name, within a budget. Each caller sees only its own. Whoever has found one
// keeps it alive, even once it is dropped. Thread-safe.
class ContentCache {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // A thing that is unused for this long goes first, and after the second it goes anyway.
  static constexpr std::chrono::seconds kStaleAfter{30};
  static constexpr std::chrono::minutes kLife{10};

  explicit ContentCache(int64_t max_bytes) : max_bytes_(max_bytes) {}

  // Null if it is not here.
  template <typename T>
  std::shared_ptr<const T> Find(Caller owner, const std::string& name, Time now = Now()) {
    const std::any thing = FindAny(owner, name, now);
    const auto* found = std::any_cast<std::shared_ptr<const T>>(&thing);
    return found != nullptr ? *found : nullptr;
  }

  // Room comes from what is stale, and then from the caller that holds most. A thing that would
  // take over half of the budget is not kept.
  template <typename T>
  void Add(Caller owner, const std::string& name, std::shared_ptr<const T> thing, int64_t bytes,
           Time now = Now()) {
    AddAny(owner, name, std::move(thing), bytes, now);
  }

  bool CouldKeep(int64_t bytes) const { return bytes <= max_bytes_ / 2; }
  void DropExpired(Time now = Now());
  int64_t bytes() const;

 private:
  struct Entry {
    Caller owner;
    std::string name;
    std::any thing;
    int64_t bytes = 0;
    Time last_use;
  };
  using Entries = std::list<Entry>;

  static Time Now() { return std::chrono::steady_clock::now(); }

  std::any FindAny(Caller owner, const std::string& name, Time now);
  void AddAny(Caller owner, const std::string& name, std::any thing, int64_t bytes, Time now);
  void Drop(Entries::iterator entry);

  const int64_t max_bytes_;
  mutable std::mutex mutex_;
  FairShare held_;
  Entries by_use_;  // The oldest first.
  std::map<std::pair<uint64_t, std::string>, Entries::iterator> by_name_;
};

// Names a value that follows from cached content alone, so that it need be made only once. Any
// other value's is empty.
struct Origin {
  explicit operator bool() const { return cache != nullptr; }
  // That of something made from this value. `how` must tell it from all else that may be.
  Origin Then(absl::string_view how) const {
    return *this ? Origin{cache, owner, absl::StrCat(name, "/", how)} : Origin();
  }

  ContentCache* cache = nullptr;
  Caller owner;
  std::string name;
};

}  // namespace ocula::engine
