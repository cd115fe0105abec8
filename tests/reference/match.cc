#include "tests/reference/match.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace ocula::reference {
namespace {

double Term(double a, double b, Norm norm) {
  if (norm == Norm::kL1) return std::abs(a - b);
  if (norm == Norm::kL2 || norm == Norm::kL2Squared) return (a - b) * (a - b);
  const auto differing = static_cast<uint32_t>(static_cast<int64_t>(a) ^ static_cast<int64_t>(b));
  if (norm == Norm::kHamming) return std::popcount(differing);
  int pairs = 0;
  for (uint32_t rest = differing; rest != 0; rest >>= 2) pairs += rest % 4 != 0 ? 1 : 0;
  return pairs;
}

bool Permits(const MatchFilter& filter, int query, int image, int row) {
  const auto holds = [image](ImageRange range) {
    return image >= range.first && image < range.end;
  };
  if (!filter.include.empty() && std::ranges::none_of(filter.include, holds)) return false;
  if (std::ranges::any_of(filter.exclude, holds)) return false;
  const auto mask = filter.masks.find(image);
  return mask == filter.masks.end() || mask->second.empty() ||
         mask->second.row(query)[row] != std::byte{0};
}

bool PassesRatio(const std::vector<Match>& ranked, const MatchOptions& options) {
  const auto runner_up = std::find_if(ranked.begin() + 1, ranked.end(), [&](const Match& each) {
    return !options.ratio_across_images || each.image != ranked[0].image;
  });
  return !options.ratio || runner_up == ranked.end() ||
         ranked[0].Distance(options.norm) < *options.ratio * runner_up->Distance(options.norm);
}

}  // namespace

float Match::Distance(Norm norm) const {
  return norm == Norm::kL2 ? std::sqrt(static_cast<float>(sum)) : static_cast<float>(sum);
}

std::vector<std::vector<Match>> RankRows(const Tensor& query, const std::vector<Tensor>& train,
                                         Norm norm, const MatchFilter& filter) {
  const std::vector<double> queries = query.ToVector<double>();
  const int64_t length = query.spec().columns();
  std::vector<std::vector<Match>> ranked(query.spec().rows());
  for (int image = 0; image < std::ssize(train); ++image) {
    const std::vector<double> rows = train[image].ToVector<double>();
    for (int index = 0; index < std::ssize(ranked); ++index) {
      for (int row = 0; row < train[image].spec().rows(); ++row) {
        if (!Permits(filter, index, image, row)) continue;
        double sum = 0;
        for (int64_t i = 0; i < length; ++i) {
          sum += Term(queries[index * length + i], rows[row * length + i], norm);
        }
        if (std::isfinite(static_cast<float>(sum)))
          ranked[index].push_back({index, sum, image, row});
      }
    }
  }
  for (std::vector<Match>& matches : ranked) std::sort(matches.begin(), matches.end());
  return ranked;
}

std::vector<Match> FindMatches(const Tensor& query, const std::vector<Tensor>& train,
                               const MatchOptions& options, const MatchFilter& filter) {
  const std::vector<std::vector<Match>> ranked = RankRows(query, train, options.norm, filter);
  std::map<std::pair<int, int>, Match> nearest_query;
  for (size_t index = 0; options.cross_check && index < ranked.size(); ++index) {
    for (const Match& match : ranked[index]) {
      Match& nearest = nearest_query.try_emplace({match.image, match.row}, match).first->second;
      if (match.sum < nearest.sum) nearest = match;
    }
  }
  const bool takes_all = options.radius && !options.k && !options.ratio && !options.cross_check;
  std::vector<Match> matches;
  for (const std::vector<Match>& list : ranked) {
    for (int i = 0; i < std::ssize(list) && (takes_all || i < options.k.value_or(1)); ++i) {
      if (list[i].Distance(options.norm) > options.radius.value_or(INFINITY)) continue;
      if (options.cross_check && nearest_query[{list[i].image, list[i].row}] != list[i]) continue;
      if (PassesRatio(list, options)) matches.push_back(list[i]);
    }
  }
  return matches;
}

}  // namespace ocula::reference
