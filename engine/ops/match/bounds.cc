#include "engine/ops/match/bounds.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine::match {
namespace {

constexpr int kWarp = 32;
constexpr int kGroupWarps = 4;
constexpr int kChunkVectors = 4;
constexpr int kMaxHeldChunks = 4;

// Enough to hide a unit's start. With more, the last to finish would hold the rest up.
constexpr double kMostUnitWork = 1e6;

// A float32 holds any sum of this many squared bytes.
constexpr int kMaxExactSquares = (1 << 24) / (255 * 255);

// A kernel, and how it divides the table among units. A unit is a strip, a work-group or a warp.
struct Tiling {
  KernelSpec kernel;
  int unit_queries = kTileQueries;
  int unit_blocks = 1;
  int group_units = 1;
  int group_stripes = 1;   // The stripes come in multiples of this.
  int units_to_fill = 24;  // A compute unit.
};

// Whether a GPU compares whole words in integers, rather than elements in floats.
bool ComparesWords(const DeviceTraits& device, const Metric& metric) {
  if (UsesStrips(device)) return false;
  const bool has_bytes = metric.id() == kBytesL1 || metric.id() == kBytesL2;
  return metric.counts_bits() || (has_bytes && (device.has_ptx || device.has_matrix_units));
}

Tiling TilingFor(const DeviceTraits& device, const Metric& metric) {
  ProgramSpec program{{"match/tasks.inc", "match/bound.cl"},
                      kGroupWarps * kWarp,
                      {Define("METRIC", static_cast<int>(metric.id()))}};
  const auto add = [&](std::initializer_list<std::string> files,
                       std::initializer_list<std::string> defines = {}) {
    program.files.insert(program.files.end(), files);
    program.defines.insert(program.defines.end(), defines);
  };
  if (UsesStrips(device)) {
    if (metric.counts_bits()) {
      add({"match/strip_bits.cl"});
    } else {
      add({"common/lanes_eight.cl", "match/differences.cl", "match/strip_differences.cl"});
    }
    add({"match/bound_strips.cl"});
    program.group_size = 1;
    return {{program, "match_bound_strips"}, kStripQueries};
  }
  const bool words = ComparesWords(device, metric);
  add({BytesFile(device), "match/scores.cl"},
      {Define("Score", words ? "int" : "float"),
       Define("MULTIPLIES", UsesProducts(device, metric.id()) ? 1 : 0)});
  if (UsesMatrixUnits(device, metric.id())) {
    const int64_t chunks = DivideUp(metric.vectors(), kChunkVectors);
    const bool holds = chunks <= kMaxHeldChunks;
    add({"match/fragment.cl",
         device.has_ptx ? "match/multiply_ptx.cl" : "match/multiply_portable.cl",
         "match/bound_warps.cl"},
        {Define("HELD_CHUNKS", holds ? chunks : 0), Define("QUERY_LANES", kWarp / kWarpBlocks)});
    // Bit pairs need both halves of a vector.
    const bool is_half = 2 * metric.vectors() <= kChunkVectors && metric.id() != kBitPairs;
    add({}, {Define("IS_HALF", is_half ? 1 : 0)});
    return {{program, "match_bound_warps"},
            kTileQueries,
            kWarpBlocks,
            kGroupWarps,
            holds ? 1 : kGroupWarps,
            // Long queries take so many registers that only these few warps run at once.
            holds && chunks > 1 ? 12 : 24};
  }
  if (words) {
    add({"match/sums.cl", "match/tile_words.cl"});
  } else {
    add({"common/lanes_one.cl", "match/differences.cl", "match/tile_numbers.cl"});
  }
  add({"match/bound_tiles.cl"}, {Define("QUERY_LANES", program.group_size / kTileBlocks)});
  return {{program, "match_bound_tiles"}, kTileQueries, kTileBlocks};
}

// Scales a sum, rounded in any order, to at most what sums.cl finds.
float SumShrink(const DeviceTraits& device, const Metric& metric) {
  const MetricId id = metric.id();
  if (HasExactBounds(metric) || (id == kFloatsL2 && UsesProducts(device, id))) return 1;
  return 1 - static_cast<float>(metric.length() + 128) * 0x1p-23F;
}

// With float weights |q|^2 and |r|^2 scaled by this, their sum less twice the product cannot pass
// the distance that sums.cl finds. A matrix unit drops under 2^-10 of each operand, so under 2^-9
// of each term, and 2 |q| |r| <= |q|^2 + |r|^2. The rest covers every float32 rounding on both
// sides.
float WeightShrink(const DeviceTraits& device, const Metric& metric) {
  if (HasExactBounds(metric)) return 1;
  const float dropped = UsesMatrixUnits(device, metric.id()) ? 0x1p-9F : 0;
  return 1 - dropped - static_cast<float>(metric.length() + 128) * 0x1p-21F;
}

// Replaces each table's queries by what the strips read.
void PlanTranspose(PlanBuilder& plan, const Metric& metric, const ProgramSpec& program,
                   std::vector<BoundsWanted>& tables) {
  // An element, however narrow, takes a word.
  const int64_t query_bytes = metric.pitch() * 4 / SizeOf(metric.type());
  plan.StartLaunch({program, "match_transpose"});
  for (BoundsWanted& table : tables) {
    PackedRows& queries = table.queries;
    const int64_t strips = DivideUp(queries.count, kStripQueries);
    const Address transposed = plan.NewBuffer(strips * kStripQueries * query_bytes);
    plan.AddTask(TransposeTask{{queries.rows, transposed}, queries.count, metric.vectors()},
                 strips);
    queries.rows = transposed;
  }
}

}  // namespace

bool HasExactBounds(const Metric& metric) {
  return metric.counts_bits() || metric.id() == kBytesL1 ||
         (metric.id() == kBytesL2 && metric.length() <= kMaxExactSquares);
}

int FewestQueriesToBound(const DeviceTraits& device, const Metric& metric) {
  // The other kernels take as long for one query as for a whole tile or strip.
  const bool wastes_little =
      UsesMatrixUnits(device, metric.id()) || (UsesStrips(device) && metric.counts_bits());
  return wastes_little ? 1 : 5;
}

double WorkToBound(const DeviceTraits& device, const Metric& metric) {
  if (UsesMatrixUnits(device, metric.id())) return 4 + metric.length_bytes() / 16.0;
  if (metric.counts_bits()) return 4 + metric.length_bytes();
  return 4 + metric.length() / (ComparesWords(device, metric) ? 4.0 : 1.0);
}

void PlanBounds(PlanBuilder& plan, const Metric& metric, std::vector<BoundsWanted> tables) {
  if (tables.empty()) return;
  const DeviceTraits& device = plan.device();
  const Tiling tiling = TilingFor(device, metric);
  if (UsesStrips(device) && !metric.counts_bits()) {
    PlanTranspose(plan, metric, tiling.kernel.program, tables);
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
      std::min(DivideUp(unit_rows, int64_t{device.compute_units} * tiling.units_to_fill),
               static_cast<int64_t>(kMostUnitWork / row_work) + 1);

  plan.StartLaunch(tiling.kernel);
  for (const auto& [queries, runs, block_rows, table, table_pitch, first_query] : tables) {
    Address bounds = table;
    for (const RowRun& run : *runs) {
      const int64_t blocks = DivideUp(run.rows.count, block_rows);
      const int64_t stripe_blocks =
          RoundUp(DivideUp(blocks, DivideUp(run.rows.count, stripe_rows)), tiling.unit_blocks);
      const int64_t units = DivideUp(queries.count, tiling.unit_queries) *
                            RoundUp(DivideUp(blocks, stripe_blocks), tiling.group_stripes);
      plan.AddTask(BoundTask{.at = {queries.rows, queries.weights, run.rows.rows, run.rows.weights,
                                    bounds, queries.filled, run.rows.filled},
                             .first_query = first_query,
                             .queries = queries.count,
                             .rows = run.rows.count,
                             .vectors = metric.vectors(),
                             .block_rows = block_rows,
                             .stripe_blocks = Narrow(stripe_blocks),
                             .bounds_pitch = table_pitch,
                             .shrink = SumShrink(device, metric),
                             .weight_shrink = WeightShrink(device, metric)},
                   DivideUp(units, tiling.group_units));
      bounds = bounds + blocks * int64_t{sizeof(float)};
    }
  }
}

}  // namespace ocula::engine::match
