#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/device.h"
#include "engine/search/layout.h"

namespace ocula::engine {

// The devices' copies of collections' segments, within a budget for each device. The least recently
// used go first, and never one that a lease holds. Thread-safe. It must outlive its leases.
class SegmentCache {
 public:
  // A segment has a copy for each form that it is searched in.
  struct Wanted {
    std::shared_ptr<const Segment> segment;
    int form = 0;
    int64_t bytes = 0;
  };

  // The copies, in the order wanted.
  using Lease = std::shared_ptr<const std::vector<ResidentTensor>>;
  using Load = std::function<absl::StatusOr<ResidentTensor>(const Segment&)>;

  // 0 means most of each device's resident memory.
  explicit SegmentCache(int64_t budget_bytes) : budget_bytes_(budget_bytes) {}

  int64_t BudgetOf(const Device& device) const;
  bool Holds(const Device& device, const Wanted& wanted) const;
  // The bytes of the segments that the device has, in any form: all, or the layout's.
  int64_t BytesHeld(const Device& device) const;
  int64_t BytesHeld(const Device& device, const Layout& layout) const;

  // Waits, in turn, until other leases leave room, then loads what is missing. Together the
  // distinct segments must fit the budget. The caller must hold no lease that only it can end.
  absl::StatusOr<Lease> Acquire(const Device& device, const std::vector<Wanted>& wanted,
                                const Load& load);

  // Frees the copies of segments that no layout has any more.
  void Sweep();

 private:
  struct Entry;
  using Key = std::tuple<const Device*, const Segment*, int>;
  using Entries = std::vector<std::shared_ptr<Entry>>;

  Entries Pin(const Device& device, const std::vector<Wanted>& wanted);
  void Unpin(Entries entries);
  // Frees the device's unpinned copies until it has at most `bytes`. False if it still has more.
  bool ShrinkTo(const Device& device, int64_t bytes);
  absl::StatusOr<ResidentTensor> Fill(const Device& device, Entry& entry, const Segment& segment,
                                      const Load& load);

  const int64_t budget_bytes_;
  // Held while waiting for room, so that small searches cannot starve a large one.
  std::mutex turn_;
  mutable std::mutex mutex_;
  std::condition_variable unpinned_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  int64_t uses_ = 0;
};

}  // namespace ocula::engine
