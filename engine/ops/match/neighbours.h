#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "engine/ops/match/kernels.h"

namespace ocula::engine {

using match::Neighbour;

// A list of rows for each query, ordered by sum and then position.
class Neighbours {
 public:
  static constexpr int64_t kAll = std::numeric_limits<int64_t>::max();

  // That many empty lists.
  explicit Neighbours(int64_t queries = 0) : ends_(queries + 1) {}

  int queries() const { return static_cast<int>(ends_.size()) - 1; }
  std::span<const Neighbour> of(int64_t query) const {
    return {all_.data() + ends_[query], all_.data() + ends_[query + 1]};
  }

  // A further query's list is some calls of Add(), in any order, and then one of EndList().
  void Add(std::span<const Neighbour> rows) { all_.insert(all_.end(), rows.begin(), rows.end()); }
  void EndList(int64_t keep = kAll);

  // Adds `other`'s queries after these.
  void Append(Neighbours other);
  // Adds `other`'s rows to the same queries' lists.
  void Merge(Neighbours other, int64_t keep);

 private:
  std::vector<int64_t> ends_;  // It begins with a zero.
  std::vector<Neighbour> all_;
};

}  // namespace ocula::engine
