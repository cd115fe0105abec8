#include "engine/search/match.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "common/byte_rows.h"
#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/match/bounds.h"
#include "engine/ops/match/checks.h"
#include "engine/ops/match/select.h"
#include "engine/search/descriptors.h"
#include "engine/search/scanner.h"

namespace ocula::engine {
namespace {

// The queries in the type that they and the train set are compared in.
Tensor JoinQueries(const std::vector<Tensor>& queries, const TrainSet& train, Norm norm) {
  Tensor joined = JoinRows(queries, queries[0].type());
  if (norm == Norm::kCosine) return Directions(joined);
  const ElementType train_type = train.is_byte_valued ? ElementType::kUint8 : train.spec.type;
  if (train_type != ElementType::kFloat32) joined = AsBytes(joined).value_or(joined);
  return JoinRows({joined}, match::CommonType(joined.type(), train_type));
}

match::Metric MetricOf(const Tensor& queries, Norm norm) {
  return {queries.type(), Narrow(queries.spec().columns()), norm};
}

// Each query's nearest row, and then its nearest in any other image.
absl::StatusOr<match::Neighbours> FindRunnersUp(const Scanner& scanner, const Layout& layout,
                                                uint64_t max_sum) {
  OCULA_ASSIGN_OR_RETURN(const match::Neighbours nearest, scanner.FindNearest(1, max_sum));
  std::vector<Extent> own_images(nearest.queries());
  for (int query = 0; query < nearest.queries(); ++query) {
    for (const match::Neighbour& best : nearest.of(query)) {
      own_images[query] = layout.ExtentOf(layout.RowAt(best.position).image).value_or(Extent{});
    }
  }
  OCULA_ASSIGN_OR_RETURN(const match::Neighbours runners_up,
                         scanner.FindNearest(1, max_sum, own_images));
  return nearest.MergedWith(runners_up, 2);
}

absl::StatusOr<match::Neighbours> FindAllWithin(const Scanner& scanner, uint64_t max_sum,
                                                const Limits& limits) {
  const int64_t most = limits.max_reply_bytes / match::kBytesPerMatch;
  OCULA_ASSIGN_OR_RETURN(Scanner::Within within, scanner.FindWithin(max_sum, most));
  if (within.count <= most) return std::move(within.found);
  return Exhausted("options.radius holds ", within.count, " matches, and a reply can have ", most,
                   "; lower it, or set options.k to get only each query's nearest");
}

// Leaves the queries in `among` only the survivors that choose them back.
absl::Status CrossCheck(const Scanner& scanner, Extent among,
                        std::vector<std::span<const match::Neighbour>>& survivors) {
  std::vector<int> positions;
  for (const auto& list : survivors) {
    if (!list.empty()) positions.push_back(list[0].position);
  }
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  OCULA_ASSIGN_OR_RETURN(const std::vector<int> chosen,
                         scanner.FindNearestQueries(positions, among));
  for (int query = 0; query < among.rows(); ++query) {
    std::span<const match::Neighbour>& list = survivors[query];
    if (list.empty()) continue;
    const auto place = std::ranges::lower_bound(positions, list[0].position) - positions.begin();
    if (chosen[place] != among.first + query) list = {};
  }
  return absl::OkStatus();
}

absl::StatusOr<MatchList> FindMatchesPerImage(const Tensor& query, const TrainSet& train,
                                              const Scope& scope, const MatchOptions& options,
                                              const MatchFilter& filter, JobRunner& runner) {
  std::vector<int> images;
  for (const Span& span : scope.spans) {
    for (int position = span.extent.first; position < span.extent.end;) {
      const int image = train.layout->RowAt(position).image;
      if (images.empty() || images.back() != image) images.push_back(image);
      position = train.layout->PositionOf(int64_t{image} + 1);
    }
  }
  std::vector<std::tuple<int, float, int, int>> all;  // In the order that they sort by.
  const auto take = [&](const PairMatches& pair) {
    const MatchList& found = pair.matches.value_or(MatchList());
    OCULA_RETURN_IF_ERROR(
        runner.limits().CheckReply((std::ssize(all) + found.size()) * match::kBytesPerMatch));
    OCULA_RETURN_IF_ERROR(runner.Reserve(2 * found.size() * match::kBytesPerMatch));
    for (int64_t i = 0; i < found.size(); ++i)
      all.emplace_back(found.queries[i], found.distances[i], found.images[i], found.rows[i]);
    return absl::OkStatus();
  };
  OCULA_RETURN_IF_ERROR(MatchInEach({.descriptors = query}, train, std::move(images),
                                    {.match = options}, filter, runner, take));
  std::ranges::sort(all);
  MatchList matches;
  matches.Reserve(std::ssize(all));
  for (const auto& [row, distance, image, train_row] : all)
    matches.Add(row, image, train_row, distance);
  return matches;
}

}  // namespace

// A tensor with no rows is not looked at: callers rarely know what type nothing should have.
absl::Status CheckQuery(const TensorSpec& query, const TrainSet& train, Norm norm,
                        const Limits& limits) {
  if (query.rows() == 0) return absl::OkStatus();
  OCULA_RETURN_IF_ERROR(match::CheckDescriptors("query", query));
  static_assert(Limits::kHighestCount <= match::kMaxSelectionRows,
                "cross-checking searches the queries");
  OCULA_RETURN_IF_ERROR(limits.CheckRows("query", query.rows()));
  if (train.layout->rows() == 0)
    return match::CheckNormSuits(norm, query.type, "query is " + query.ToString());
  return match::CheckComparable(norm, query, train.name, train.spec, train.has_mixed_types);
}

absl::Status MatchInEach(const Features& query, const TrainSet& train, std::vector<int> images,
                         const MatchPairsOptions& options, const MatchFilter& filter,
                         JobRunner& runner, const std::function<absl::Status(PairMatches)>& take) {
  const OuterQuery outer{JoinQueries({query.descriptors}, train, options.match.norm),
                         query.descriptors, query.keypoints, &filter.masks};
  return MatchEachPair(
      train, MetricOf(outer.rows, options.match.norm), options,
      PairList::WithOuter(Narrow(outer.rows.spec().rows()), std::move(images), *train.layout),
      &outer, runner, [&](PairResults results) {
        runner.AddReport(results.report);
        for (PairMatches& pair : results.pairs) OCULA_RETURN_IF_ERROR(take(std::move(pair)));
        return absl::OkStatus();
      });
}

absl::StatusOr<std::vector<MatchList>> FindMatches(const std::vector<Tensor>& queries,
                                                   const TrainSet& train,
                                                   const MatchOptions& options,
                                                   const MatchFilter& filter, JobRunner& runner) {
  OCULA_RETURN_IF_ERROR(match::CheckMatchOptions(options));
  OCULA_RETURN_IF_ERROR(CheckQuery(queries[0].spec(), train, options.norm, runner.limits()));
  const Layout& layout = *train.layout;
  OCULA_ASSIGN_OR_RETURN(const Scope scope, FindScope(layout, filter, queries[0].spec().rows()));
  std::vector<MatchList> results(queries.size());
  if (queries[0].spec().rows() == 0 || scope.rows == 0) return results;

  const Tensor joined = JoinQueries(queries, train, options.norm);
  const match::Metric metric = MetricOf(joined, options.norm);
  // Each pass is checked as it is planned, but not their sum.
  const double work =
      match::WorkToBound(runner.traits(), metric) * scope.rows * Narrow(joined.spec().rows());
  OCULA_RETURN_IF_ERROR(runner.limits().CheckTime(runner.traits().TimeFor(work)));
  if (options.ratio_per_image) {
    for (size_t i = 0; i < queries.size(); ++i) {
      OCULA_ASSIGN_OR_RETURN(
          results[i], FindMatchesPerImage(queries[i], train, scope, options, filter, runner));
    }
    return results;
  }
  const Rules rules(options, metric);
  const Scanner scanner(train, scope, metric, joined, runner);
  match::Neighbours found;
  if (options.radius && !options.k && !options.ratio && !options.cross_check) {
    OCULA_ASSIGN_OR_RETURN(found, FindAllWithin(scanner, rules.search_sum(), runner.limits()));
  } else {
    OCULA_RETURN_IF_ERROR(match::CheckNearestFit(runner.limits(), joined.spec().rows(), scope.rows,
                                                 options.k.value_or(1)));
    OCULA_ASSIGN_OR_RETURN(found, options.ratio_across_images
                                      ? FindRunnersUp(scanner, layout, rules.search_sum())
                                      : scanner.FindNearest(rules.k(), rules.search_sum()));
  }

  Extent own;
  for (size_t i = 0; i < queries.size(); ++i) {
    own = {own.end, own.end + Narrow(queries[i].spec().rows())};
    std::vector<std::span<const match::Neighbour>> survivors(own.rows());
    for (int query = 0; query < own.rows(); ++query) {
      survivors[query] = rules.Survivors(found.of(own.first + query));
    }
    if (options.cross_check) OCULA_RETURN_IF_ERROR(CrossCheck(scanner, own, survivors));
    int64_t count = 0;
    for (const std::span<const match::Neighbour>& list : survivors) count += std::ssize(list);
    results[i].Reserve(count);
    for (int query = 0; query < own.rows(); ++query) {
      for (const match::Neighbour& neighbour : survivors[query]) {
        const auto [image, row] = layout.RowAt(neighbour.position);
        results[i].Add(query, image, row, metric.DistanceOf(neighbour.sum));
      }
    }
  }
  return results;
}

absl::StatusOr<DistanceMatrix> MeasureDistances(const Tensor& query, const TrainSet& train,
                                                Norm norm, const MatchFilter& filter,
                                                JobRunner& runner) {
  OCULA_RETURN_IF_ERROR(CheckQuery(query.spec(), train, norm, runner.limits()));
  const int64_t queries = query.spec().rows();
  OCULA_ASSIGN_OR_RETURN(const Scope scope, FindScope(*train.layout, filter, queries));
  OCULA_RETURN_IF_ERROR(runner.limits().CheckReply((queries + 1) * scope.rows * 4));
  OCULA_RETURN_IF_ERROR(runner.Reserve((queries + 1) * scope.rows * 4));
  std::vector<int32_t> images;
  for (const Span& span : scope.spans) {
    for (int position = span.extent.first; position < span.extent.end; ++position) {
      images.push_back(train.layout->RowAt(position).image);
    }
  }
  DistanceMatrix matrix{.images = *Tensor::FromVector({scope.rows}, std::move(images))};
  if (queries == 0 || scope.rows == 0) {
    matrix.distances = *Tensor::FromVector({queries, scope.rows}, std::vector<float>());
    return matrix;
  }
  const Tensor joined = JoinQueries({query}, train, norm);
  OCULA_ASSIGN_OR_RETURN(
      matrix.distances, Scanner(train, scope, MetricOf(joined, norm), joined, runner).MeasureAll());
  return matrix;
}

std::vector<RankedImage> RankImages(const MatchList& matches, int count) {
  absl::flat_hash_map<int, int64_t> counts;
  for (const int image : matches.images) ++counts[image];
  std::vector<RankedImage> ranked;
  ranked.reserve(counts.size());
  for (const auto& [image, its_matches] : counts) ranked.push_back({image, its_matches});
  std::ranges::sort(ranked, {},
                    [](const RankedImage& each) { return std::pair(-each.matches, each.image); });
  ranked.resize(std::min<size_t>(count, ranked.size()));
  return ranked;
}

}  // namespace ocula::engine
