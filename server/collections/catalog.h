#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "engine/search/train_set.h"
#include "server/collections/store/store.h"

namespace ocula::server {

// A snapshot of a collection, ready to search. For one thread.
struct OpenCollection {
  std::unique_ptr<Snapshot> snapshot;
  engine::TrainSet train;  // It reads from the snapshot.
};

// The layouts of the collections that have been searched. Only the store knows what is true: each
// search asks it, and the layout catches up with what was added or removed, by anyone, since the
// last. Thread-safe.
class Catalog {
 public:
  // Every device's cache has at least `least_budget_bytes`. The others must outlive the catalog.
  Catalog(Store& store, engine::SegmentCache& cache, int64_t least_budget_bytes)
      : store_(store), cache_(cache), least_budget_bytes_(least_budget_bytes) {}

  absl::StatusOr<OpenCollection> Open(const std::string& name, Caller caller = {});

  // Frees the devices' copies of rows that have gone, from one collection or from all.
  void Refresh(const std::string& name);
  void RefreshAll();

 private:
  struct Entry;

  absl::Status CatchUp(Entry& entry, Snapshot& snapshot) const;

  Store& store_;
  engine::SegmentCache& cache_;
  const int64_t least_budget_bytes_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace ocula::server
