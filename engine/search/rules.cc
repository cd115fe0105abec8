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

absl::Status CheckMatchOptions(const MatchOptions& options) {
  const int k = options.k.value_or(1);
  OCULA_RETURN_IF_ERROR(CheckRanges(options, "options."));
  if (options.ratio_across_images && !options.ratio) {
    return Invalid("options.ratio_across_images is set without options.ratio");
  }
  if (k > 1 && (options.ratio || options.cross_check)) {
    return Invalid("options.k is ", k, "; it must be unset or 1 with options.",
                   options.ratio ? "ratio" : "cross_check", ", which keeps only the nearest row");
  }
  return absl::OkStatus();
}

absl::Status CheckNormSuits(Norm norm, ElementType type, absl::string_view holders) {
  if (Metric::Suits(type, norm)) return absl::OkStatus();
  return Invalid("options.norm is ", norm == Norm::kHamming ? "Hamming" : "Hamming2", " and ",
                 holders, "; that distance needs uint8, uint16 or int32");
}

absl::Status CheckNearestFit(const Limits& limits, int64_t queries, int64_t rows, int k) {
  return Prefixed(
      absl::StrCat("with ", queries, " queries and options.k ", k, ", "),
      limits.CheckReply(queries * std::min<int64_t>(k, rows) * MatchList::kBytesPerMatch));
}

Rules::Rules(const MatchOptions& options, const Metric& metric)
    : options_(options), metric_(metric), radius_sum_(metric.MaxSum(options.radius)) {}

std::span<const Neighbour> Rules::Survivors(std::span<const Neighbour> neighbours) const {
  if (!options_.ratio || neighbours.empty()) return neighbours;
  const bool stands_out =
      neighbours.size() == 1 || metric_.DistanceOf(neighbours[0].sum) <
                                    *options_.ratio * metric_.DistanceOf(neighbours[1].sum);
  return neighbours.first(stands_out && neighbours[0].sum <= radius_sum_ ? 1 : 0);
}

}  // namespace ocula::engine
