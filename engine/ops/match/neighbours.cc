#include "engine/ops/match/neighbours.h"

#include <algorithm>
#include <tuple>

namespace ocula::engine {

void Neighbours::EndList(int64_t keep) {
  const auto is_nearer = [](const Neighbour& a, const Neighbour& b) {
    return std::tie(a.sum, a.position) < std::tie(b.sum, b.position);
  };
  const auto first = all_.begin() + ends_.back();
  if (all_.end() - first > keep) {
    std::nth_element(first, first + keep, all_.end(), is_nearer);
    all_.erase(first + keep, all_.end());
  }
  if (!std::is_sorted(first, all_.end(), is_nearer)) std::sort(first, all_.end(), is_nearer);
  ends_.push_back(std::ssize(all_));
}

void Neighbours::Append(Neighbours other) {
  if (queries() == 0) std::swap(*this, other);
  for (int query = 0; query < other.queries(); ++query) {
    Add(other.of(query));
    ends_.push_back(std::ssize(all_));
  }
}

void Neighbours::Merge(Neighbours other, int64_t keep) {
  if (!all_.empty()) {
    Neighbours merged;
    for (int query = 0; query < queries(); ++query) {
      merged.Add(of(query));
      merged.Add(other.of(query));
      merged.EndList(keep);
    }
    other = std::move(merged);
  }
  *this = std::move(other);
}

}  // namespace ocula::engine
