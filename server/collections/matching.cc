#include "server/collections/matching.h"

#include <algorithm>
#include <future>
#include <limits>

#include "server/collections/collection_routes.h"
#include "server/collections/export_route.h"
#include "server/collections/match_routes.h"
#include "server/collections/photo_routes.h"
#include "server/log.h"
#include "server/metrics/sampled.h"

namespace ocula::server {
namespace {

constexpr int kStoreThreads = 4;
constexpr int kPhotoThreads = 32;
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
      store_(OpenStore(config.data_dir, config.database_url,
                       [](const std::string& news) { Log(Severity::kWarning, news); })),
      catalog_(*store_, cache, LeastBudget(engine, cache)),
      searches_(engine, catalog_, cache),
      readers_({"reads of the database", kStoreThreads, config.engine.batching.max_queue_size}),
      writers_({"writes to the database", kStoreThreads, config.engine.batching.max_queue_size}),
      photos_(
          {"photos to add or search for", kPhotoThreads, config.engine.batching.max_queue_size}),
      streams_({"exports and streams of pairs", config.admission.quotas.max_streams,
                config.admission.quotas.max_streams}),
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

void Matching::Sample(Metrics& metrics) const {
  SampleQueue(metrics, "searches", [this] { return searches_.waiting() + photos_.waiting(); });
  SampleQueue(metrics, "database", [this] { return readers_.waiting() + writers_.waiting(); });
  const auto total = [this](int64_t StoreTotals::* member) {
    return [this, member] {
      const absl::StatusOr<StoreTotals> totals = store_->Count();
      return totals.ok() ? static_cast<double>((*totals).*member)
                         : std::numeric_limits<double>::quiet_NaN();
    };
  };
  metrics.Sample("ocula_collections", "Collections in the store.", {},
                 total(&StoreTotals::collections));
  metrics.Sample("ocula_collection_rows", "Descriptors in the store.", {},
                 total(&StoreTotals::rows));
}

absl::StatusOr<MatchOutcome> Matching::Search(MatchCall match, const engine::Finishing& finishing) {
  const auto outcome = std::make_shared<std::promise<absl::StatusOr<MatchOutcome>>>();
  searches_.Submit(
      std::move(match), finishing.context,
      [outcome](absl::StatusOr<MatchOutcome> found) { outcome->set_value(std::move(found)); });
  return outcome->get_future().get();
}

std::vector<ServiceRoute> Matching::Routes(TensorIo& tensor_io, Metrics& metrics) {
  const CollectionSetting setting = {*store_,  catalog_, tensor_io,
                                     readers_, writers_, config_.engine.limits};
  std::vector<ServiceRoute> routes = CollectionRoutes(setting);
  routes.push_back(ExportRoute(setting, streams_, config_.admission.idle_timeout));
  routes.push_back(MatchRoute(searches_, tensor_io, metrics.AddOperation("match")));
  routes.push_back(MatchPairsRoute(searches_, tensor_io, streams_, config_.admission.idle_timeout,
                                   metrics.AddOperation("match_pairs")));
  routes.push_back(SearchRoute(setting, searches_, photos_, metrics.AddOperation("search")));
  routes.push_back(AddPhotosRoute(setting, searches_, photos_, metrics.AddOperation("add_photos")));
  return routes;
}

}  // namespace ocula::server
