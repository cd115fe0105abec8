#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "absl/synchronization/notification.h"
#include "server/collections/searches.h"
#include "server/flags.h"
#include "server/metrics/metrics.h"

namespace ocula::server {

// Owns what matching and collections need beyond the engine: the store, its layouts, and threads.
// Its arguments must outlive it, and it must outlive the transport.
class Matching {
 public:
  Matching(const Config& config, engine::Engine& engine, engine::SegmentCache& cache);
  Matching(const Matching&) = delete;
  Matching& operator=(const Matching&) = delete;
  ~Matching();

  Store& store() { return *store_; }
  // A pipeline's search. It blocks.
  absl::StatusOr<MatchOutcome> Search(MatchCall match, const engine::Finishing& finishing);

  std::vector<ServiceRoute> Routes(TensorIo& tensor_io, Metrics& metrics);
  // It must then outlive the metrics' exposure too.
  void Sample(Metrics& metrics) const;

 private:
  void KeepTidy();

  const Config& config_;
  const std::unique_ptr<Store> store_;
  Catalog catalog_;
  Searches searches_;
  engine::TaskPool readers_;
  engine::TaskPool writers_;
  engine::TaskPool photos_;   // It hands work to the writers, so it ends first.
  engine::TaskPool streams_;  // Of pairs, and exports.
  absl::Notification stopping_;
  std::thread tidier_;
};

}  // namespace ocula::server
