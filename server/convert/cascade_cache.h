#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/ops/cascade/checked_cascade.h"

namespace ocula::server {

// The cascades that were used most recently, by the hash of their content. One that is dropped
// lives on for the calls that hold it. Thread-safe.
class CascadeCache {
 public:
  using Entry = std::shared_ptr<const engine::cascade::CheckedCascade>;

  // By default, room for some hundreds of OpenCV's cascades, or a dozen of the largest allowed.
  explicit CascadeCache(int64_t max_bytes = int64_t{64} << 20) : max_bytes_(max_bytes) {}

  // Null if it is not here.
  Entry Find(const std::string& hash);
  void Add(const std::string& hash, Entry cascade);

 private:
  using Order = std::list<std::pair<std::string, Entry>>;

  const int64_t max_bytes_;
  std::mutex mutex_;
  int64_t bytes_ = 0;
  Order by_use_;  // The latest first.
  std::unordered_map<std::string, Order::iterator> by_hash_;
};

}  // namespace ocula::server
