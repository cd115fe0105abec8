// Exhaustive descriptor matching.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "ocula/match_options.h"

namespace ocula::engine {

// The same number of places for each query in turn, holding its nearest rows, best first. A
// place with no match has row -1.
struct NearestRows {
  DeviceTensor images;     // int32
  DeviceTensor rows;       // int32
  DeviceTensor distances;  // float32
};

// Validates everything. `train` has a tensor for each image.
absl::StatusOr<NearestRows> PlanMatch(PlanBuilder& plan, const DeviceTensor& query,
                                      const std::vector<DeviceTensor>& train,
                                      const MatchOptions& options);

}  // namespace ocula::engine
