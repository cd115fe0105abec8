// Matching within pairs of a collection's images.
#pragma once

#include <functional>
#include <vector>

#include "engine/search/job_runner.h"
#include "engine/search/rules.h"
#include "engine/search/train_set.h"

namespace ocula::engine {

struct PairMatches {
  int64_t position = 0;
  ImagePair images;
  MatchList matches;
};

struct PairResults {
  std::vector<PairMatches> pairs;
  int64_t next_position = 0;
  Report report;
};

// Validates everything, then blocks while it gives `deliver` a few pairs at a time, in order. Later
// pairs are on the device meanwhile. An error from `deliver` ends it. `train` has a cache.
absl::Status MatchPairs(const TrainSet& train, const MatchPairsOptions& options, JobRunner& runner,
                        const std::function<absl::Status(PairResults)>& deliver);

}  // namespace ocula::engine
