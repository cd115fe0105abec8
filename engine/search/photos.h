// Searching a collection for what a photograph shows. These block.
#pragma once

#include <vector>

#include "engine/search/job_runner.h"
#include "engine/search/train_set.h"
#include "ocula/collection_info.h"
#include "ocula/match_options.h"

namespace ocula::engine {

// Each image's, as a job of its own. The names are what errors call the images, and the options are
// valid.
absl::StatusOr<std::vector<Features>> FindFeatures(const std::vector<NamedTensor>& images,
                                                   const FeatureOptions& options,
                                                   JobRunner& runner);

// The hits have no labels. Validates everything.
absl::StatusOr<std::vector<SearchHit>> SearchImages(const Features& query, const TrainSet& train,
                                                    const SearchOptions& options,
                                                    JobRunner& runner);

}  // namespace ocula::engine
