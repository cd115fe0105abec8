// Matching within pairs of a collection's images.
#pragma once

#include "engine/search/pair_matcher.h"

namespace ocula::engine {

// Validates everything, then blocks while it gives `deliver` a few pairs at a time, in order. Later
// pairs are on the device meanwhile. An error from `deliver` ends it. `train` has a cache.
absl::Status MatchPairs(const TrainSet& train, const MatchPairsOptions& options, JobRunner& runner,
                        const DeliverPairs& deliver);

}  // namespace ocula::engine
