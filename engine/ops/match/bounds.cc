#include "engine/ops/match/bounds.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine {
namespace {

constexpr int kWarp = 32;
constexpr int kGroupWarps = 4;
constexpr int kChunkVectors = 4;
constexpr int kMaxHeldChunks = 2;

// A unit is a warp or a strip. There are enough that the last to finish hold little up.
constexpr int kUnitsPerComputeUnit = 24;
// A few milliseconds, since a long job can pause only between groups.
constexpr double kMostUnitWork = 2e7;

struct Tiling {
  KernelSpec kernel;
  int unit_queries = match::kTileQueries;
  int unit_blocks = match::kTileBlocks;
  int group_units = 1;
};

Tiling TilingFor(const DeviceTraits& device, const Metric& metric) {
  ProgramSpec program{{"match/tasks.inc", "match/bound.cl"},
                      kGroupWarps * kWarp,
                      {Define("METRIC", static_cast<int>(metric.id()))}};
  const auto add = [&](std::initializer_list<std::string> files) {
    program.files.insert(program.files.end(), files);
  };
  if (match::UsesStrips(device)) {
    if (metric.counts_bits()) {
      add({"match/inline.cl", "match/strip_bits.cl"});
    } else {
      add({"common/lanes_eight.cl", "match/differences.cl", "match/strip_differences.cl"});
    }
    add({"match/bound_strips.cl"});
    program.group_size = 1;
    return {{program, "match_bound_strips"}, match::kStripQueries, 1, 1};
  }
  if (match::UsesProducts(device, metric.id())) {
    add({match::BytesFile(device), "match/tile.cl", "match/fragment.cl",
         device.has_ptx ? "match/multiply_ptx.cl" : "match/multiply_portable.cl",
         "match/tile_products.cl"});
    const int64_t chunks = DivideUp(metric.vectors(), kChunkVectors);
    const bool holds = chunks <= kMaxHeldChunks;
    program.defines.insert(
        program.defines.end(),
        {Define("Score", metric.id() == match::kFloatsL2 ? "float" : "int"),
         Define("HELD_CHUNKS", holds ? chunks : 0), Define("STEP_ROWS", holds ? 4 : 8)});
  } else {
    add({"common/lanes_one.cl", "match/differences.cl", "match/tile.cl",
         "match/tile_differences.cl"});
  }
  add({"match/bound_tiles.cl"});
  return {.kernel = {program, "match_bound_tiles"}, .group_units = kGroupWarps};
}

// Scales a sum, rounded in any order, to at most what sums.cl finds.
float SumShrink(const DeviceTraits& device, const Metric& metric) {
  constexpr int kMaxExactSquares = (1 << 24) / (255 * 255);
  const match::Metric id = metric.id();
  const bool is_exact = metric.counts_bits() || id == match::kBytesL1 ||
                        (id == match::kBytesL2 && metric.length() <= kMaxExactSquares);
  if (is_exact || (id == match::kFloatsL2 && match::UsesProducts(device, id))) return 1;
  return 1 - static_cast<float>(metric.length() + 128) * 0x1p-23F;
}

// Replaces each table's queries by what the strips read.
void PlanSpread(PlanBuilder& plan, const Metric& metric, const ProgramSpec& program,
                std::vector<BoundsWanted>& tables) {
  // An element, however narrow, takes a word.
  const int64_t query_bytes = metric.pitch() * 4 / SizeOf(metric.type());
  plan.StartLaunch({program, "match_spread"});
  for (BoundsWanted& table : tables) {
    PackedRows& queries = table.queries;
    const int64_t strips = DivideUp(queries.count, match::kStripQueries);
    const Address spread = plan.NewBuffer(strips * match::kStripQueries * query_bytes);
    plan.AddTask(match::SpreadTask{{queries.rows, spread}, queries.count, metric.vectors()},
                 strips);
    queries.rows = spread;
  }
}

}  // namespace

int FewestQueriesToBound(const DeviceTraits& device, const Metric& metric) {
  // The other kernels take as long for one query as for a whole tile or strip.
  const bool wastes_little = match::UsesProducts(device, metric.id()) ||
                             (match::UsesStrips(device) && metric.counts_bits());
  return wastes_little ? 1 : 6;
}

double WorkToBound(const DeviceTraits& device, const Metric& metric) {
  if (match::UsesProducts(device, metric.id())) return 4 + metric.length_bytes() / 16.0;
  return 4 + (metric.counts_bits() ? metric.length_bytes() : metric.length());
}

void PlanBounds(PlanBuilder& plan, const Metric& metric, std::vector<BoundsWanted> tables) {
  if (tables.empty()) return;
  const DeviceTraits& device = plan.device();
  const Tiling tiling = TilingFor(device, metric);
  if (match::UsesStrips(device) && !metric.counts_bits()) {
    PlanSpread(plan, metric, tiling.kernel.program, tables);
  }

  int64_t unit_rows = 0;
  for (const BoundsWanted& table : tables) {
    for (const RowRun& run : *table.runs) {
      unit_rows += DivideUp(table.queries.count, tiling.unit_queries) * run.rows.count;
    }
  }
  const double row_work = WorkToBound(device, metric) * tiling.unit_queries;
  plan.AddWork(row_work * static_cast<double>(unit_rows));
  const int64_t stripe_rows =
      std::min(DivideUp(unit_rows, int64_t{device.compute_units} * kUnitsPerComputeUnit),
               static_cast<int64_t>(kMostUnitWork / row_work));

  plan.StartLaunch(tiling.kernel);
  for (const auto& [queries, runs, block_rows, table, table_pitch] : tables) {
    Address bounds = table;
    for (const RowRun& run : *runs) {
      const int64_t blocks = DivideUp(run.rows.count, block_rows);
      const int64_t stripe_blocks =
          RoundUp(DivideUp(blocks, DivideUp(run.rows.count, stripe_rows)), tiling.unit_blocks);
      const int64_t units =
          DivideUp(queries.count, tiling.unit_queries) * DivideUp(blocks, stripe_blocks);
      plan.AddTask(match::BoundTask{.at = {queries.rows, queries.weights, run.rows.rows,
                                           run.rows.weights, bounds},
                                    .queries = queries.count,
                                    .rows = run.rows.count,
                                    .vectors = metric.vectors(),
                                    .block_rows = block_rows,
                                    .stripe_blocks = Narrow(stripe_blocks),
                                    .bounds_pitch = table_pitch,
                                    .shrink = SumShrink(device, metric)},
                   DivideUp(units, tiling.group_units));
      bounds = bounds + blocks * int64_t{sizeof(float)};
    }
  }
}

}  // namespace ocula::engine
