#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/runtime/engine.h"
#include "engine/schedule/work_pool.h"
#include "engine/search/pairs.h"
#include "server/collections/catalog.h"
#include "server/collections/match_call.h"
#include "server/convert/collection.h"

namespace ocula::server {

// Runs searches on threads of its own. Small queries that wait for the same collection, with the
// same options, share its next pass. Thread-safe. Its arguments must outlive it.
class Searches {
 public:
  using OnDone = std::function<void(absl::StatusOr<MatchOutcome>)>;

  Searches(engine::Engine& engine, Catalog& catalog, const engine::SegmentCache& cache);

  // `on_done` is called exactly once: from a call of this for a refusal, and otherwise on a
  // search's thread.
  void Submit(MatchCall match, RequestContext context, const OnDone& on_done);

  // engine::MatchPairs() on a collection. It blocks the calling thread.
  absl::Status MatchPairs(const std::string& collection, MatchPairsOptions options,
                          const RequestContext& context,
                          const std::function<absl::Status(engine::PairResults)>& deliver);

  // These two block the calling thread too.
  struct Hits {
    Report report;
    std::vector<SearchHit> hits;
  };
  absl::StatusOr<Hits> SearchImages(SearchCall call, const RequestContext& context);
  // The images' features, made as the collection's are.
  struct Found {
    Report report;
    std::vector<Features> features;
    std::vector<Lease> reserved;
  };
  absl::StatusOr<Found> FindFeatures(const CollectionInfo& collection,
                                     const std::vector<NamedTensor>& images,
                                     const RequestContext& context) const;

  bool IsFullFor(Caller caller) const { return pool_.IsFullFor(caller); }
  int64_t waiting() const { return pool_.waiting(); }

 private:
  struct Waiting {
    MatchCall match;
    RequestContext context;
    OnDone on_done;
    engine::Clock::time_point arrival;
  };

  void Answer(std::vector<Waiting> together);
  absl::StatusOr<std::vector<MatchOutcome>> Search(std::span<const Waiting> together);
  engine::JobRunner RunnerFor(const engine::TrainSet& train, int64_t queries,
                              const RequestContext& context) const;

  engine::Engine& engine_;
  Catalog& catalog_;
  const engine::SegmentCache& cache_;
  engine::WorkPool<Waiting> pool_;  // Last, so that its threads end first.
};

}  // namespace ocula::server
