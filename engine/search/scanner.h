#pragma once

#include <functional>
#include <vector>

#include "engine/ops/match/neighbours.h"
#include "engine/search/device_rows.h"
#include "engine/search/scope.h"

namespace ocula::engine {

// Takes queries past every row of a scope, in as many passes as the device's memory needs, and
// merges what they find. For one thread. Its arguments must outlive it.
class Scanner {
 public:
  // Rows up to a sum. If there are too many to keep, they are only counted.
  struct Within {
    match::Neighbours found;
    int64_t count = 0;
  };

  // The scope has rows. So has `queries`, of the metric's type.
  Scanner(const TrainSet& train, const Scope& scope, const match::Metric& metric, Tensor queries,
          JobRunner& runner);

  // `skipped` is empty, or has the positions that each query leaves out.
  absl::StatusOr<match::Neighbours> FindNearest(int k, uint64_t max_sum,
                                                const std::vector<Extent>& skipped = {}) const;
  absl::StatusOr<Within> FindWithin(uint64_t max_sum, int64_t max_count) const;
  // For each of `positions`, which ascend, its nearest among the queries in `among`, or else -1.
  absl::StatusOr<std::vector<int>> FindNearestQueries(const std::vector<int>& positions,
                                                      Extent among) const;
  // float32 [queries, the scope's rows]
  absl::StatusOr<Tensor> MeasureAll() const;

 private:
  using Pass = std::vector<const Span*>;
  // Plans a job, given the packed queries and a run for each span.
  using PassPlanner =
      std::function<void(PlanBuilder&, const match::PackedRows&, std::vector<match::RowRun>)>;

  std::vector<Pass> CutIntoPasses(const Pass& spans) const;
  absl::StatusOr<std::vector<Tensor>> RunPass(const Pass& pass, bool with_masks,
                                              const PassPlanner& planner) const;
  Tensor TransposedMask(const std::vector<int>& positions, Extent among) const;

  const Scope& scope_;
  const match::Metric metric_;
  const Tensor queries_;
  JobRunner& runner_;
  const DeviceRows rows_;
  Pass all_spans_;
};

}  // namespace ocula::engine
