// Matches that are finished on the device, with the same results as the host's rules give.
#pragma once

#include <vector>

#include "engine/ops/match/packed_rows.h"

namespace ocula::engine::match {

// Neither is empty.
struct RowPair {
  PackedRows query;
  PackedRows train;
  int train_image = 0;
};

// Counted columns, ordered by query and then by distance.
struct Matches {
  DeviceTensor queries;
  DeviceTensor images;
  DeviceTensor rows;
  DeviceTensor distances;
};

// The options are valid, and do not ask for every row within a radius. The pairs share their
// launches.
std::vector<Matches> PlanMatches(PlanBuilder& plan, const Metric& metric,
                                 const MatchOptions& options, const std::vector<RowPair>& pairs);

}  // namespace ocula::engine::match
