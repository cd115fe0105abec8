#include "engine/search/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/checks.h"
#include "engine/ops/match/select.h"

namespace ocula::engine {

void MatchList::Reserve(int64_t count) {
  for (std::vector<int32_t>* column : {&queries, &images, &rows}) column->reserve(count);
  distances.reserve(count);
}

void MatchList::Add(int query, int image, int row, float distance) {
  queries.push_back(query);
  images.push_back(image);
  rows.push_back(row);
  distances.push_back(distance);
}

Rules::Rules(const MatchOptions& options, const match::Metric& metric)
    : options_(options), metric_(metric), radius_sum_(metric.MaxSum(options.radius)) {}

std::span<const match::Neighbour> Rules::Survivors(
    std::span<const match::Neighbour> neighbours) const {
  if (!options_.ratio || neighbours.empty()) return neighbours;
  const bool stands_out =
      neighbours.size() == 1 || metric_.DistanceOf(neighbours[0].sum) <
                                    *options_.ratio * metric_.DistanceOf(neighbours[1].sum);
  return neighbours.first(stands_out && neighbours[0].sum <= radius_sum_ ? 1 : 0);
}

}  // namespace ocula::engine
