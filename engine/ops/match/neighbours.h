#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "engine/ops/match/kernels.h"

namespace ocula::engine::match {

inline constexpr auto kIsNearer = [](const Neighbour& a, const Neighbour& b) {
  return std::tie(a.sum, a.position) < std::tie(b.sum, b.position);
};

// A list of rows for each query, ordered by sum and then position. Immutable. Copies share the
// rows.
class Neighbours {
 public:
  static constexpr int64_t kAll = std::numeric_limits<int64_t>::max();

  // A query's list is some calls of Add(), with rows in any order, and then one of EndList().
  class Builder {
   public:
    void Add(std::span<const Neighbour> rows) {
      rows_.insert(rows_.end(), rows.begin(), rows.end());
    }
    void EndList(int64_t keep);
    Neighbours Finish() &&;

   private:
    std::vector<Neighbour> rows_;
    std::vector<int64_t> starts_ = {0};
  };

  // Views lists that are in order already, each at the start of `stride` places.
  Neighbours(std::span<const int32_t> counts, const Neighbour* places, int64_t stride,
             std::shared_ptr<const void> owner)
      : queries_(static_cast<int>(counts.size())),
        rows_(places),
        counts_(counts.data()),
        stride_(stride),
        owner_(std::move(owner)) {}
  // No queries.
  Neighbours() = default;

  int queries() const { return queries_; }
  std::span<const Neighbour> of(int64_t query) const {
    if (counts_ != nullptr) return {rows_ + query * stride_, static_cast<size_t>(counts_[query])};
    return {rows_ + starts_[query], rows_ + starts_[query + 1]};
  }

  // The nearest `keep` of both sides' rows. They have the same queries, unless this has none.
  Neighbours MergedWith(const Neighbours& other, int64_t keep) const;

 private:
  int queries_ = 0;
  const Neighbour* rows_ = nullptr;
  // Either where each list starts, and the last ends, or else the lists' counts and stride.
  const int64_t* starts_ = nullptr;
  const int32_t* counts_ = nullptr;
  int64_t stride_ = 0;
  std::shared_ptr<const void> owner_;
};

}  // namespace ocula::engine::match
