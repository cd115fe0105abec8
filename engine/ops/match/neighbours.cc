#include "engine/ops/match/neighbours.h"

#include <algorithm>

namespace ocula::engine::match {

void Neighbours::Builder::EndList(int64_t keep) {
  const auto first = rows_.begin() + starts_.back();
  if (rows_.end() - first > keep) {
    std::nth_element(first, first + keep, rows_.end(), kIsNearer);
    rows_.erase(first + keep, rows_.end());
  }
  std::sort(first, rows_.end(), kIsNearer);
  starts_.push_back(std::ssize(rows_));
}

Neighbours Neighbours::Builder::Finish() && {
  const auto built = std::make_shared<const Builder>(std::move(*this));
  Neighbours neighbours;
  neighbours.queries_ = static_cast<int>(built->starts_.size()) - 1;
  neighbours.rows_ = built->rows_.data();
  neighbours.starts_ = built->starts_.data();
  neighbours.owner_ = built;
  return neighbours;
}

Neighbours Neighbours::MergedWith(const Neighbours& other, int64_t keep) const {
  if (queries_ == 0) return other;
  Builder merged;
  for (int query = 0; query < queries_; ++query) {
    merged.Add(of(query));
    merged.Add(other.of(query));
    merged.EndList(keep);
  }
  return std::move(merged).Finish();
}

}  // namespace ocula::engine::match
