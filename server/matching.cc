#include "server/matching.h"

#include <algorithm>
#include <limits>

#include "server/log.h"
#include "server/rpc/collections.h"
#include "server/rpc/match.h"
#include "server/store/sqlite_store.h"

namespace ocula::server {
namespace {

constexpr int kStoreThreads = 4;
// One keeps a device busy, so more only share it.
constexpr int kMaxPairStreams = 32;
constexpr absl::Duration kTidyEvery = absl::Minutes(1);

int64_t LeastBudget(const engine::Engine& engine, const engine::SegmentCache& cache) {
  int64_t least = std::numeric_limits<int64_t>::max();
  for (const auto& worker : engine.workers())
    least = std::min(least, cache.BudgetOf(worker->device()));
  return least;
}

}  // namespace

Matching::Matching(const Config& config, engine::Engine& engine, engine::SegmentCache& cache)
    : config_(config),
      store_(NewSqliteStore(config.data_dir)),
      catalog_(*store_, cache, LeastBudget(engine, cache)),
      searches_(engine, catalog_, cache),
      readers_({kStoreThreads, config.engine.batching.max_queue_size}),
      writers_({kStoreThreads, config.engine.batching.max_queue_size}),
      pair_streams_({kMaxPairStreams}),
      tidier_([this] { KeepTidy(); }) {}

Matching::~Matching() {
  stopping_.Notify();
  tidier_.join();
}

void Matching::KeepTidy() {
  absl::Status last;
  do {
    // A server that cannot keep collections can still do everything else.
    const absl::Status status = store_->Tidy();
    if (!status.ok() && status != last) Log(Severity::kWarning, "collections: ", status.message());
    last = status;
    catalog_.RefreshAll();
  } while (!stopping_.WaitForNotificationWithTimeout(kTidyEvery));
}

std::vector<Route> Matching::Routes(Metrics& metrics) {
  std::vector<Route> routes =
      CollectionRoutes({*store_, catalog_, readers_, writers_, config_.engine.limits});
  routes.push_back(MatchRoute(searches_, metrics.AddOperation("match")));
  routes.push_back(MatchPairsRoute(searches_, pair_streams_, config_.stream_idle_timeout,
                                   metrics.AddOperation("match_pairs")));
  return routes;
}

}  // namespace ocula::server
