#include "engine/search/pairs.h"

#include <algorithm>
#include <deque>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/match/bounds.h"
#include "engine/ops/match/select.h"
#include "engine/search/device_rows.h"
#include "engine/search/match.h"
#include "engine/search/pair_list.h"

namespace ocula::engine {
namespace {

constexpr size_t kJobsAhead = 3;
constexpr size_t kMaxJobPairs = 256;
// Within what a stock gRPC client receives, unless one pair is larger.
constexpr int64_t kMaxReplyBytes = int64_t{3} << 20;
constexpr int64_t kReplyBytesPerPair = 128;
// Short enough that others' jobs get their turn.
constexpr absl::Duration kJobTime = absl::Milliseconds(5);

// The pairs of one job, and of one reply.
struct Batch {
  std::vector<PlacedPair> pairs;
  std::set<size_t> segments;
  bool fits_device = true;
  JobRunner::Pending job;
};

bool HasRows(const PlacedPair& pair) { return pair.query.rows() > 0 && pair.train.rows() > 0; }

class PairMatcher {
 public:
  PairMatcher(const TrainSet& train, const MatchPairsOptions& options, const match::Metric& metric,
              JobRunner& runner)
      : train_(train),
        options_(options),
        k_(options.match.k.value_or(1)),
        metric_(metric),
        rules_(options.match, metric),
        runner_(runner),
        rows_(train, metric, runner) {}

  // Takes at least one pair, unless it fails.
  absl::StatusOr<Batch> Start(PairList& list) const {
    Batch batch = Take(list);
    const PlacedPair& first = batch.pairs.front();
    OCULA_RETURN_IF_ERROR(Prefixed(
        absl::StrCat("the pair at position ", first.position, ": "),
        match::CheckNearestFit(runner_.limits(), first.query.rows(), first.train.rows(), k_)));
    if (!batch.fits_device) return batch;
    OCULA_ASSIGN_OR_RETURN(StagedRows staged, rows_.Stage(batch.segments));
    const auto planner = [&](PlanBuilder& plan) {
      staged.Place(plan);
      std::vector<match::Selection> selections;
      for (const PlacedPair& pair : batch.pairs) AddSelections(staged, pair, selections);
      for (const match::Lists& lists : match::PlanNearest(plan, metric_, selections))
        lists.ReadBack(plan);
      return absl::OkStatus();
    };
    batch.job = runner_.Start(planner, staged.lease());
    return batch;
  }

  absl::StatusOr<PairResults> Finish(Batch& batch) const {
    JobResult result;
    if (batch.fits_device) {
      OCULA_ASSIGN_OR_RETURN(result, runner_.Wait(std::move(batch.job)));
    }
    std::span<const Tensor> lists = result.tensors;
    PairResults results{.next_position = batch.pairs.back().position + 1};
    for (const PlacedPair& pair : batch.pairs) {
      MatchList matches;
      if (HasRows(pair)) {
        OCULA_ASSIGN_OR_RETURN(matches,
                               batch.fits_device ? ReadMatches(pair, lists) : MatchInPasses(pair));
      }
      if (matches.size() < options_.min_matches) continue;
      results.pairs.push_back({pair.position, pair.images, std::move(matches)});
    }
    results.report = runner_.TakeReport();
    return results;
  }

 private:
  Batch Take(PairList& list) const {
    const int64_t max_reply_bytes = std::min(kMaxReplyBytes, runner_.limits().max_reply_bytes);
    Batch batch;
    int64_t device_bytes = 0, reply_bytes = 0;
    double work = 0;
    for (auto pair = list.Peek(); pair && batch.pairs.size() < kMaxJobPairs; pair = list.Peek()) {
      std::set<size_t> added;
      for (const Extent extent : {pair->query, pair->train}) {
        for (const size_t segment : rows_.SegmentsOf(extent)) {
          if (batch.segments.contains(segment) || !added.insert(segment).second) continue;
          device_bytes += rows_.BytesOf(segment);
        }
      }
      const int64_t queries = pair->query.rows(), rows = pair->train.rows();
      reply_bytes += kReplyBytesPerPair + queries * k_ * match::kBytesPerMatch;
      work += static_cast<double>(queries * rows) * match::WorkToBound(runner_.traits(), metric_);
      const bool fits =
          device_bytes <= rows_.budget() && std::max(queries, rows) <= match::kMaxSelectionRows;
      if (!batch.pairs.empty() &&
          (!fits || reply_bytes > max_reply_bytes || runner_.traits().TimeFor(work) > kJobTime)) {
        break;
      }
      batch.pairs.push_back(*pair);
      batch.segments.merge(added);
      batch.fits_device = fits;
      list.Advance();
    }
    return batch;
  }

  // One for each segment of the query image and, to cross-check, of the train image.
  void AddSelections(const StagedRows& staged, const PlacedPair& pair,
                     std::vector<match::Selection>& selections) const {
    if (!HasRows(pair)) return;
    const std::vector<match::RowRun> queries = staged.RunsOf(pair.query),
                                     rows = staged.RunsOf(pair.train);
    for (const match::RowRun& run : queries) {
      selections.push_back(
          {run.rows, rows, std::min(rules_.k(), pair.train.rows()), rules_.search_sum()});
    }
    if (!options_.match.cross_check) return;
    for (const match::RowRun& run : rows)
      selections.push_back({run.rows, queries, 1, metric_.MaxSum()});
  }

  // Takes the lists of the extent's rows off the front of `lists`.
  static match::Neighbours TakeLists(Extent queries, int k, std::span<const Tensor>& lists) {
    match::Neighbours found;
    for (; found.queries() < queries.rows(); lists = lists.subspan(2)) {
      found = found.FollowedBy(match::ReadNearest(lists[0], lists[1], k));
    }
    return found;
  }

  absl::StatusOr<MatchList> ReadMatches(const PlacedPair& pair,
                                        std::span<const Tensor>& lists) const {
    const bool cross_check = options_.match.cross_check;
    const match::Neighbours forward = TakeLists(pair.query, rules_.k(), lists);
    const match::Neighbours backward = TakeLists(cross_check ? pair.train : Extent{}, 1, lists);
    MatchList matches;
    for (int query = 0; query < forward.queries(); ++query) {
      for (const match::Neighbour& neighbour : rules_.Survivors(forward.of(query))) {
        const int row = neighbour.position - pair.train.first;
        // Distances are symmetric, so a row that a query reached has a nearest query.
        if (cross_check && backward.of(row)[0].position != pair.query.first + query) continue;
        matches.Add(query, pair.images.train_image, row, metric_.DistanceOf(neighbour.sum));
      }
    }
    return matches;
  }

  // For two images that the device cannot hold at once.
  absl::StatusOr<MatchList> MatchInPasses(const PlacedPair& pair) const {
    const auto [query_image, train_image] = pair.images;
    OCULA_ASSIGN_OR_RETURN(const Tensor query,
                           train_.Read({{query_image, 0, pair.query.rows()}}, train_.spec.type));
    MatchOptions options = options_.match;
    options.k = k_;
    OCULA_ASSIGN_OR_RETURN(std::vector<MatchList> matches,
                           FindMatches({query}, train_, options,
                                       {.include = {{train_image, train_image + 1}}}, runner_));
    return std::move(matches[0]);
  }

  const TrainSet& train_;
  const MatchPairsOptions& options_;
  const int k_;
  const match::Metric metric_;
  const Rules rules_;
  JobRunner& runner_;
  const DeviceRows rows_;
};

absl::Status Check(const TrainSet& train, const MatchPairsOptions& options) {
  OCULA_RETURN_IF_ERROR(match::CheckMatchOptions(options.match));
  if (options.match.ratio_across_images) {
    return Invalid("options.ratio_across_images is set, but a pair has only one train image");
  }
  OCULA_RETURN_IF_ERROR(
      CheckRange("min_matches", options.min_matches, 0, std::numeric_limits<int>::max()));
  return match::CheckNormSuits(options.match.norm, train.spec.type,
                               absl::StrCat(train.name, " is ", train.spec.ToString()));
}

}  // namespace

absl::Status MatchPairs(const TrainSet& train, const MatchPairsOptions& options, JobRunner& runner,
                        const std::function<absl::Status(PairResults)>& deliver) {
  OCULA_RETURN_IF_ERROR(Check(train, options));
  OCULA_ASSIGN_OR_RETURN(PairList list, PairList::Open(options, train));
  const match::Metric metric(train.is_byte_valued ? ElementType::kUint8 : train.spec.type,
                             Narrow(train.spec.columns()), options.match.norm);
  const PairMatcher matcher(train, options, metric, runner);
  // An error waits its turn, so that the pairs before it are delivered.
  std::deque<absl::StatusOr<Batch>> started;
  while (list.Peek() || !started.empty()) {
    if (list.Peek() && started.size() < kJobsAhead) {
      started.push_back(matcher.Start(list));
      continue;
    }
    OCULA_RETURN_IF_ERROR(started.front().status());
    OCULA_ASSIGN_OR_RETURN(PairResults results, matcher.Finish(*started.front()));
    started.pop_front();
    runner.TakeReserved();  // Sending it reserves it again.
    OCULA_RETURN_IF_ERROR(deliver(std::move(results)));
  }
  return absl::OkStatus();
}

}  // namespace ocula::engine
