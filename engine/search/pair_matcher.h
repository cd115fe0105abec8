// Matching, and verifying, many pairs of images with a few pairs to each job.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/search/job_runner.h"
#include "engine/search/pair_list.h"
#include "engine/search/rules.h"
#include "engine/search/train_set.h"

namespace ocula::engine {

struct PairMatches {
  int64_t position = 0;
  ImagePair images;
  int match_count = 0;
  // These two are left empty for counts only.
  std::optional<MatchList> matches;
  std::optional<Tensor> inliers;
  Geometry geometry;
};

struct PairResults {
  std::vector<PairMatches> pairs;
  int64_t next_position = 0;
  Report report;
};

using DeliverPairs = std::function<absl::Status(PairResults)>;

// What every pair has as its query, in place of one of the train set's images.
struct OuterQuery {
  Tensor rows;   // In the metric's form.
  Tensor given;  // As the caller had them.
  Tensor keypoints;
  const std::map<int, Tensor>* masks = nullptr;
};

// FAILED_PRECONDITION unless its images have keypoints.
absl::Status CheckCanVerify(const TrainSet& train);

// Blocks while it gives `deliver` a few pairs at a time, in order. Later pairs are on the device
// meanwhile. An error from `deliver` ends it. The options are valid.
absl::Status MatchEachPair(const TrainSet& train, const match::Metric& metric,
                           const MatchPairsOptions& options, PairList list, const OuterQuery* query,
                           JobRunner& runner, const DeliverPairs& deliver);

}  // namespace ocula::engine
