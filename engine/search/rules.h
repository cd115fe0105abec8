// What MatchOptions ask of each query's neighbours, for single searches and pairs alike.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/traits.h"
#include "engine/ops/match/checks.h"
#include "engine/ops/match/metric.h"
#include "engine/ops/match/neighbours.h"
#include "ocula/match_options.h"

namespace ocula::engine {

// Parallel lists, ordered by query, then exact distance, then image, then row.
struct MatchList {
  void Reserve(int64_t count);
  void Add(int query, int image, int row, float distance);
  int64_t size() const { return std::ssize(queries); }

  std::vector<int32_t> queries;
  std::vector<int32_t> images;
  std::vector<int32_t> rows;
  std::vector<float> distances;
};

// Immutable.
class Rules {
 public:
  // The options are valid.
  Rules(const MatchOptions& options, const match::Metric& metric);

  // The neighbours to find for each query, and how far to look.
  int k() const { return options_.ratio ? 2 : options_.k.value_or(1); }
  uint64_t search_sum() const { return options_.ratio ? metric_.MaxSum() : radius_sum_; }

  // Those of a query's neighbours that the ratio test and the radius leave.
  std::span<const match::Neighbour> Survivors(std::span<const match::Neighbour> neighbours) const;

 private:
  MatchOptions options_;
  match::Metric metric_;
  uint64_t radius_sum_;
};

}  // namespace ocula::engine
