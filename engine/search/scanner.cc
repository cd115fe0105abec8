#include "engine/search/scanner.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/match/distances.h"
#include "engine/ops/match/lists.h"
#include "engine/ops/match/select.h"
#include "engine/search/rules.h"

namespace ocula::engine {
namespace {

// A match is in a list of neighbours, and then in the reply too.
constexpr int64_t kHostBytesPerMatch = sizeof(match::Neighbour) + match::kBytesPerMatch;

}  // namespace

Scanner::Scanner(const TrainSet& train, const Scope& scope, const match::Metric& metric,
                 Tensor queries, JobRunner& runner)
    : scope_(scope),
      metric_(metric),
      queries_(std::move(queries)),
      runner_(runner),
      rows_(train, metric, runner) {
  for (const Span& span : scope.spans) all_spans_.push_back(&span);
}

std::vector<Scanner::Pass> Scanner::CutIntoPasses(const Pass& spans) const {
  // What is on the device goes first. In order of position, a collection larger than the cache
  // would always evict a segment just before it was wanted.
  Pass ordered, absent;
  for (const Span* span : spans)
    (rows_.IsOnDevice(span->segment) ? ordered : absent).push_back(span);
  ordered.insert(ordered.end(), absent.begin(), absent.end());
  std::vector<Pass> passes;
  int64_t bytes = 0, rows = 0;
  for (const Span* span : ordered) {
    const int64_t segment_bytes = rows_.BytesOf(span->segment);
    if (!passes.empty() && passes.back().back()->segment != span->segment) bytes += segment_bytes;
    rows += span->extent.rows();
    if (passes.empty() || bytes > rows_.budget() || rows > match::kMaxSelectionRows ||
        passes.back().size() == match::kMaxSelectionRuns) {
      passes.emplace_back();
      bytes = segment_bytes;
      rows = span->extent.rows();
    }
    passes.back().push_back(span);
  }
  for (Pass& pass : passes) std::ranges::sort(pass, {}, &Span::column);
  return passes;
}

absl::StatusOr<std::vector<Tensor>> Scanner::RunPass(const Pass& pass, bool with_masks,
                                                     const PassPlanner& planner) const {
  std::set<size_t> segments;
  for (const Span* span : pass) segments.insert(span->segment);
  OCULA_ASSIGN_OR_RETURN(StagedRows staged, rows_.Stage(segments));
  OCULA_ASSIGN_OR_RETURN(JobResult result, runner_.Run([&](PlanBuilder& plan) {
    match::Packer packer(plan, metric_);
    const match::PackedRows queries = packer.Pack(plan.Upload(queries_));
    staged.Place(plan, &packer);
    std::vector<match::RowRun> runs;
    std::map<const Tensor*, DeviceTensor> masks;
    for (const Span* span : pass) {
      match::RowRun& run = runs.emplace_back(staged.RunsOf(span->extent).front());
      if (!with_masks || span->mask == nullptr) continue;
      if (!masks.contains(span->mask)) masks[span->mask] = plan.Upload(*span->mask);
      run.mask = masks[span->mask].address + span->mask_column;
      run.mask_pitch = masks[span->mask].pitch();
    }
    planner(plan, queries, std::move(runs));
    return absl::OkStatus();
  }));
  return std::move(result.tensors);
}

absl::StatusOr<match::Neighbours> Scanner::FindNearest(int k, uint64_t max_sum,
                                                       const std::vector<Extent>& skipped) const {
  const auto planner = [&](PlanBuilder& plan, const match::PackedRows& queries,
                           std::vector<match::RowRun> runs) {
    match::PlanNearest(plan, metric_,
                       {{queries, std::move(runs), std::min(k, scope_.rows), max_sum,
                         skipped.empty() ? Address() : plan.Constant(skipped)}})[0]
        .ReadBack(plan);
  };
  OCULA_RETURN_IF_ERROR(
      runner_.Reserve(queries_.spec().rows() * std::min(k, scope_.rows) * kHostBytesPerMatch));
  match::Neighbours found;
  for (const Pass& pass : CutIntoPasses(all_spans_)) {
    OCULA_ASSIGN_OR_RETURN(const std::vector<Tensor> lists, RunPass(pass, true, planner));
    found = found.MergedWith(match::ReadNearest(lists[0], lists[1], k), k);
  }
  return found;
}

absl::StatusOr<Scanner::Within> Scanner::FindWithin(uint64_t max_sum, int64_t max_count) const {
  Within within;
  for (const Pass& pass : CutIntoPasses(all_spans_)) {
    std::vector<int64_t> starts;
    const auto planner = [&](PlanBuilder& plan, const match::PackedRows& queries,
                             std::vector<match::RowRun> runs) {
      match::PlanWithin(plan, metric_, {queries, std::move(runs), 0, max_sum}, starts)
          .ReadBack(plan);
    };
    OCULA_ASSIGN_OR_RETURN(std::vector<Tensor> lists, RunPass(pass, true, planner));
    starts = match::StartsOfLists(lists[0]);
    within.count += starts.back();
    if (within.count > max_count) continue;
    OCULA_RETURN_IF_ERROR(runner_.Reserve(starts.back() * kHostBytesPerMatch));
    if (!match::ListsAreWhole(lists[0], lists[1])) {
      OCULA_ASSIGN_OR_RETURN(lists, RunPass(pass, true, planner));
    }
    within.found =
        within.found.MergedWith(match::ReadWithin(lists[0], lists[1]), match::Neighbours::kAll);
  }
  return within;
}

Tensor Scanner::TransposedMask(const std::vector<int>& positions, Extent among) const {
  std::vector<uint8_t> permits(positions.size() * among.rows(), 1);
  auto place = permits.begin();
  for (const int position : positions) {
    const Span& span = scope_.SpanAt(position);
    const int column = span.mask_column + position - span.extent.first;
    for (int query = among.first; query < among.end; ++query, ++place) {
      if (span.mask != nullptr) *place = static_cast<uint8_t>(span.mask->row(query)[column]);
    }
  }
  return *Tensor::FromVector({std::ssize(positions), among.rows()}, std::move(permits));
}

absl::StatusOr<std::vector<int>> Scanner::FindNearestQueries(const std::vector<int>& positions,
                                                             Extent among) const {
  std::map<const Span*, std::vector<int>> rows_of_span;
  Pass spans;
  for (const int position : positions) {
    const Span& span = scope_.SpanAt(position);
    if (spans.empty() || spans.back() != &span) spans.push_back(&span);
    rows_of_span[&span].push_back(position - span.extent.first);
  }
  std::vector<int> nearest(positions.size(), -1);
  for (const Pass& pass : CutIntoPasses(spans)) {
    std::vector<int> picked;
    for (const Span* span : pass) {
      for (const int row : rows_of_span[span]) picked.push_back(span->extent.first + row);
    }
    const auto planner = [&](PlanBuilder& plan, const match::PackedRows& queries,
                             const std::vector<match::RowRun>& runs) {
      std::vector<match::PickedRows> picks;
      picks.reserve(runs.size());
      for (size_t i = 0; i < runs.size(); ++i)
        picks.push_back({runs[i].rows, rows_of_span[pass[i]]});
      match::RowRun searched{queries.Slice(among.first, among.rows()), among.first};
      if (scope_.has_masks) {
        const DeviceTensor mask = plan.Upload(TransposedMask(picked, among));
        searched.mask = mask.address;
        searched.mask_pitch = mask.pitch();
      }
      const match::PackedRows gathered = match::Packer(plan, metric_).Gather(std::move(picks));
      match::PlanNearest(plan, metric_, {{gathered, {searched}, 1, metric_.MaxSum()}})[0].ReadBack(
          plan);
    };
    OCULA_ASSIGN_OR_RETURN(const std::vector<Tensor> lists, RunPass(pass, false, planner));
    const match::Neighbours found = match::ReadNearest(lists[0], lists[1], 1);
    for (int i = 0; i < found.queries(); ++i) {
      if (found.of(i).empty()) continue;
      nearest[std::ranges::lower_bound(positions, picked[i]) - positions.begin()] =
          found.of(i)[0].position;
    }
  }
  return nearest;
}

absl::StatusOr<Tensor> Scanner::MeasureAll() const {
  const auto planner = [&](PlanBuilder& plan, const match::PackedRows& queries,
                           const std::vector<match::RowRun>& runs) {
    plan.ReadBack(match::PlanDistances(plan, metric_, queries, runs));
  };
  const int64_t queries = queries_.spec().rows();
  const std::vector<Pass> passes = CutIntoPasses(all_spans_);
  std::vector<float> joined(passes.size() > 1 ? queries * scope_.rows : 0);
  for (const Pass& pass : passes) {
    OCULA_ASSIGN_OR_RETURN(const std::vector<Tensor> part, RunPass(pass, true, planner));
    if (passes.size() == 1) return part[0];
    for (int64_t query = 0; query < queries; ++query) {
      const std::byte* source = part[0].row(query);
      for (const Span* span : pass) {
        const size_t bytes = span->extent.rows() * sizeof(float);
        std::memcpy(&joined[query * scope_.rows + span->column], source, bytes);
        source += bytes;
      }
    }
  }
  return Tensor::FromVector({queries, scope_.rows}, std::move(joined));
}

}  // namespace ocula::engine
