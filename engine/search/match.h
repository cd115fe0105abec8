// Descriptor matching, in every mode. These block, and validate everything.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/search/pair_matcher.h"
#include "ocula/collection_info.h"

namespace ocula::engine {

// Answers each of `queries` as if it were alone, in one pass over the rows. Several must agree in
// type, length and whether AsBytes() accepts them, and have rows and no masks.
absl::StatusOr<std::vector<MatchList>> FindMatches(const std::vector<Tensor>& queries,
                                                   const TrainSet& train,
                                                   const MatchOptions& options,
                                                   const MatchFilter& filter, JobRunner& runner);

// Matches the query within each of `images`, which exist. `options.match` and `options.verify` are
// valid, and the query has rows and has passed CheckQuery().
absl::Status MatchInEach(const Features& query, const TrainSet& train, std::vector<int> images,
                         const MatchPairsOptions& options, const MatchFilter& filter,
                         JobRunner& runner, const std::function<absl::Status(PairMatches)>& take);

absl::Status CheckQuery(const TensorSpec& query, const TrainSet& train, Norm norm,
                        const Limits& limits);

struct DistanceMatrix {
  Tensor distances;  // float32 [queries, rows]
  Tensor images;     // int32 [rows]
};

absl::StatusOr<DistanceMatrix> MeasureDistances(const Tensor& query, const TrainSet& train,
                                                Norm norm, const MatchFilter& filter,
                                                JobRunner& runner);

// The `count` images with the most matches, without their labels.
std::vector<RankedImage> RankImages(const MatchList& matches, int count);

}  // namespace ocula::engine
