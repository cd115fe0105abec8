#include "engine/ops/match/distances.h"

#include "engine/core/arithmetic.h"

namespace ocula::engine::match {

DeviceTensor PlanDistances(PlanBuilder& plan, const Metric& metric, const PackedRows& queries,
                           const std::vector<RowRun>& runs) {
  constexpr int kTileRows = 64;
  constexpr int kTileQueries = 16;
  int64_t columns = 0;
  for (const RowRun& run : runs) columns += run.rows.count;
  DeviceTensor distances = plan.NewTensor({ElementType::kFloat32, {queries.count, columns}});
  plan.StartLaunch(
      {{{BytesFile(plan.device()), "match/tasks.inc", "match/sums.cl", "match/distances.cl"},
        UsesStrips(plan.device()) ? 1 : kTileRows,
        {Define("TILE_ROWS", kTileRows), Define("TILE_QUERIES", kTileQueries)}},
       "match_distances"});
  plan.AddWork(kWorkToMeasureByte * static_cast<double>(metric.pitch() * columns) * queries.count);
  Address column = distances.address;
  for (const RowRun& run : runs) {
    plan.AddTask(DistanceTask{.at = {queries.rows, run.rows.rows, run.mask, column},
                              .metric = metric.id(),
                              .vectors = metric.vectors(),
                              .queries = queries.count,
                              .rows = run.rows.count,
                              .mask_pitch = run.mask_pitch,
                              .distances_pitch = distances.pitch(),
                              .take_root = metric.takes_root() ? 1 : 0},
                 DivideUp(run.rows.count, kTileRows) * DivideUp(queries.count, kTileQueries));
    column = column + run.rows.count * int64_t{sizeof(float)};
  }
  return distances;
}

}  // namespace ocula::engine::match
