// Exhaustive search among packed rows: bounds first, then the rows that the bounds leave open.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/ops/match/lists.h"
#include "engine/ops/match/packed_rows.h"

namespace ocula::engine::match {

// generated: most MatchOptions.k kMaxK
inline constexpr int kMaxK = 1024;
// end generated
// The most that one selection may search.
inline constexpr int kMaxSelectionRuns = 1 << 14;
inline constexpr int kMaxSelectionRows = 1 << 28;

// Queries to look up in runs, which are in order of position. None of these is empty.
struct Selection {
  PackedRows queries;
  std::vector<RowRun> runs;
  int k = 1;
  uint64_t max_sum = 0;
  // If set, for each query, the first and the end of a range of positions to leave out.
  Address skipped;
};

// What a selection leaves: the counts of its lists, of which each query has as many, and their
// places.
struct Lists {
  void ReadBack(PlanBuilder& plan) const {
    plan.ReadBack(counts);
    plan.ReadBack(places);
  }

  DeviceTensor counts;
  DeviceTensor places;
};

// The selections share their launches.
std::vector<Lists> PlanNearest(PlanBuilder& plan, const Metric& metric,
                               const std::vector<Selection>& selections);

// The same for every row up to max_sum, whatever k is. Lists are counted in full but may not have
// the places for it. `starts` is empty, or else from StartsOfLists() for a second try.
Lists PlanWithin(PlanBuilder& plan, const Metric& metric, Selection selection,
                 std::vector<int64_t> starts);

}  // namespace ocula::engine::match
