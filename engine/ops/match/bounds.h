// The first half of a search: a lower bound on each query's distance to each block of rows.
#pragma once

#include <vector>

#include "engine/ops/match/packed_rows.h"

namespace ocula::engine::match {

struct BoundsWanted {
  PackedRows queries;
  const std::vector<RowRun>* runs = nullptr;  // Each starts a new block.
  int block_rows = 0;
  Address table;  // Floats, with a row for each query.
  int table_pitch = 0;
  int first_query = 0;  // If they are a slice of counted rows.
};

// Whether a bound is its block's least sum itself, since float32 holds every sum.
bool HasExactBounds(const Metric& metric);

// With fewer queries than this, measuring every row is quicker than bounding.
int FewestQueriesToBound(const DeviceTraits& device, const Metric& metric);

// The work of one query against one row, on the way to a bound.
double WorkToBound(const DeviceTraits& device, const Metric& metric);

// The tables share their launches.
void PlanBounds(PlanBuilder& plan, const Metric& metric, std::vector<BoundsWanted> tables);

}  // namespace ocula::engine::match
