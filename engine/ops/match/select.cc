#include "engine/ops/match/select.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/ops/match/bounds.h"

namespace ocula::engine::match {
namespace {

constexpr int64_t kMinBlockRows = 8;  // The longest step of any bounding kernel.
constexpr int64_t kBoundBytes = sizeof(float);
// Writing and reading a bound costs about as much as measuring this much of a row, or twice that
// in the largest tables, which no cache holds any of.
constexpr int64_t kBytesPerBound = 32;
constexpr int64_t kMaxTableBytes = int64_t{256} << 20;
// The rows that a radius is guessed to hold, and the most places for them on a first try.
constexpr int kGuessedRowsWithin = 8;
constexpr int64_t kFirstTryPlaces = int64_t{1} << 20;
constexpr int64_t kFirstTryPlacesPerList = 64;

// How one selection is cut up.
struct Geometry {
  bool is_bounded = false;
  int block_rows = 0;
  int blocks = 0;
  int slice_blocks = 0;
  int slices = 0;

  int table_pitch() const { return Narrow(RoundUp(blocks, 8)); }
  int64_t table_row_bytes() const { return is_bounded ? table_pitch() * kBoundBytes : 0; }
};

int64_t TableLimit(const DeviceTraits& device) {
  return std::min(kMaxTableBytes, device.max_workspace_bytes / 4);
}

// The lists that keep a device busy, in wide groups.
int64_t ListsToFill(const DeviceTraits& device) { return int64_t{4} * device.compute_units; }

// Each slice measures k blocks of its own, so a GPU wants few. Small sums leave a key room for
// that.
int SlotBits(const DeviceTraits& device, const Metric& metric) {
  const bool has_large_sums = metric.id() == kShortsL2 || metric.id() == kIntsL1;
  return UsesStrips(device) || has_large_sums ? kLeastSlotBits : kLeastSlotBits + 4;
}

bool IsMasked(const Selection& selection) {
  return std::ranges::any_of(selection.runs,
                             [](const RowRun& run) { return static_cast<bool>(run.mask); });
}

// What nearest_two.cl requires, besides bounds.
bool SuitsTwo(const Metric& metric, const Selection& selection) {
  return selection.k <= 2 && HasExactBounds(metric) && !IsMasked(selection) && !selection.skipped;
}

int CountBlocks(const std::vector<RowRun>& runs, int block_rows) {
  int64_t blocks = 0;
  for (const RowRun& run : runs) blocks += DivideUp(run.rows.count, block_rows);
  return Narrow(blocks);
}

// Balances a bound for every block against measuring k whole blocks.
int BalancedBlockRows(const Metric& metric, int64_t rows, int64_t k, int64_t bytes_per_bound) {
  const auto balanced =
      static_cast<uint64_t>(std::sqrt(rows * bytes_per_bound / (k * metric.pitch())));
  return Narrow(std::max(static_cast<int64_t>(std::bit_floor(balanced)), kMinBlockRows));
}

// `all_queries` counts those of the selections that share the launch.
Geometry Cut(const DeviceTraits& device, const Metric& metric, const Selection& selection,
             int64_t all_queries) {
  const int64_t rows = CountBlocks(selection.runs, 1), k = selection.k;
  const int64_t most_slots = int64_t{1} << SlotBits(device, metric);
  // Few queries need slices to fill the device, but each slice finds k rows of its own.
  const int64_t slices =
      std::max(std::min(ListsToFill(device) / all_queries, rows / std::max<int64_t>(2048, 64 * k)),
               DivideUp(rows, most_slots));
  const int64_t slice_rows = DivideUp(rows, slices);
  // nearest_two.cl reads each bound only once.
  const bool reads_once = !UsesStrips(device) && SuitsTwo(metric, selection);
  Geometry geometry{.block_rows = BalancedBlockRows(metric, slice_rows, k,
                                                    kBytesPerBound / (reads_once ? 2 : 1))};
  if (all_queries * (rows / geometry.block_rows) * kBoundBytes > kMaxTableBytes) {
    geometry.block_rows = BalancedBlockRows(metric, slice_rows, k, 2 * kBytesPerBound);
  }
  geometry.is_bounded = selection.queries.count >= FewestQueriesToBound(device, metric) &&
                        k * geometry.block_rows < slice_rows;
  geometry.blocks = CountBlocks(selection.runs, geometry.block_rows);
  // Whatever the kernels, so that a radius's second try has the same lists as its first.
  while (int64_t{kTileQueries} * geometry.table_pitch() * kBoundBytes > TableLimit(device) &&
         geometry.block_rows < most_slots) {
    geometry.blocks = CountBlocks(selection.runs, geometry.block_rows *= 2);
  }
  geometry.slice_blocks =
      Narrow(std::min(DivideUp(geometry.blocks, slices), most_slots / geometry.block_rows));
  geometry.slices = Narrow(DivideUp(geometry.blocks, geometry.slice_blocks));
  return geometry;
}

// For each query. A mask can hide the rows that the bounds lead to.
double RowsMeasured(const Selection& selection, const Geometry& geometry) {
  const int64_t best_blocks = int64_t{selection.k} * geometry.slices;
  const int64_t blocks =
      geometry.is_bounded && !IsMasked(selection) ? best_blocks : geometry.blocks;
  return static_cast<double>(blocks * geometry.block_rows);
}

// A kernel that selects, and the lists that each of its groups makes.
struct Selector {
  KernelSpec kernel;
  int group_lists = 1;
};

// A narrow group wastes least when there are lists enough to fill the device, or when a wide one
// would have work-items with no row to measure.
Selector SelectorFor(const DeviceTraits& device, const std::string& name, int k, int64_t lists,
                     double rows_measured, bool suits_two = false) {
  constexpr int kNarrowMaxK = 64, kNarrowGroup = 32, kWideGroup = 128, kTeam = 8;
  const bool strips = UsesStrips(device);
  const bool narrow = !strips && k <= kNarrowMaxK &&
                      lists >= (rows_measured < kWideGroup ? 1 : 4) * ListsToFill(device);
  ProgramSpec program{{BytesFile(device), "match/tasks.inc", "match/sums.cl", "match/slice.cl",
                       absl::StrCat("match/", name, ".cl")},
                      strips   ? 1
                      : narrow ? kNarrowGroup
                               : kWideGroup,
                      {Define("MAX_K", narrow ? kNarrowMaxK : kMaxK)}};
  if (narrow && name == "nearest") {
    program.files.emplace_back("match/nearest_two.cl");
    program.defines.push_back(Define("TEAM", kTeam));
  }
  if (narrow && suits_two) return {{program, "match_nearest_two"}, kNarrowGroup / kTeam};
  return {{program, absl::StrCat("match_", name)}};
}

// Gathers selections into waves, each a launch of bounds and then one of selection. A wave ends
// when its tables of bounds are as large as they may be, and the next one's take their memory.
class Waves {
 public:
  Waves(PlanBuilder& plan, const Metric& metric, Selector selector)
      : plan_(plan), metric_(metric), selector_(std::move(selector)) {}

  // Each list has `places_per_list` places unless `starts` says otherwise.
  Lists Add(const Selection& selection, const Geometry& geometry, int places_per_list,
            std::vector<int64_t> starts = {}) {
    const int queries = selection.queries.count;
    const int64_t lists = int64_t{queries} * geometry.slices;
    constexpr int64_t kWords = sizeof(Neighbour) / sizeof(int64_t);
    const DeviceTensor counts = plan_.NewTensor({ElementType::kInt32, {geometry.slices, queries}});
    const DeviceTensor places = plan_.NewTensor(
        {ElementType::kInt64,
         starts.empty() ? Shape{lists, places_per_list * kWords} : Shape{starts.back() * kWords}});
    const int slot_bits = SlotBits(plan_.device(), metric_);
    SelectTask task{.at = {.queries = selection.queries.rows,
                           .skipped = selection.skipped,
                           .starts = starts.empty() ? Address() : plan_.Constant(std::move(starts)),
                           .counts = counts.address,
                           .found = places.address,
                           .query_count = selection.queries.filled,
                           .row_count = selection.runs.front().rows.filled},
                    .max_sum = std::min(selection.max_sum, (UINT64_MAX >> slot_bits) - 1),
                    .metric = metric_.id(),
                    .vectors = metric_.vectors(),
                    .runs = Narrow(std::ssize(selection.runs)),
                    .slot_bits = slot_bits,
                    .block_shift = std::countr_zero(static_cast<unsigned>(geometry.block_rows)),
                    .blocks = geometry.blocks,
                    .bounds_pitch = geometry.table_pitch(),
                    .slice_blocks = geometry.slice_blocks,
                    .slices = geometry.slices,
                    .counts_pitch = counts.pitch(),
                    .k = places_per_list};

    plan_.AddWork(kWorkToMeasureByte * static_cast<double>(metric_.pitch() * queries) *
                  RowsMeasured(selection, geometry));

    const int64_t row_bytes = geometry.table_row_bytes(), limit = TableLimit(plan_.device());
    const int64_t most_tiles = limit / std::max<int64_t>(row_bytes * kTileQueries, 1);
    const int64_t part_queries = std::max<int64_t>(most_tiles, 1) * kTileQueries;
    for (int64_t first = 0; first < queries; first += part_queries) {
      const int64_t count = std::min(part_queries, queries - first);
      if (table_bytes_ + count * row_bytes > limit) Flush();
      table_bytes_ += count * row_bytes;
      task.first_query = Narrow(first);
      if (geometry.is_bounded) {
        task.at.bounds = plan_.NewBuffer(count * row_bytes);
        tables_.push_back({selection.queries.Slice(first, count), &selection.runs,
                           geometry.block_rows, task.at.bounds, task.bounds_pitch,
                           task.first_query});
      }
      task.lists = Narrow(count * geometry.slices);
      parts_.push_back({task, &selection.runs});
    }
    return {counts, places};
  }

  void Flush() {
    if (parts_.empty()) return;
    PlanBounds(plan_, metric_, std::exchange(tables_, {}));
    plan_.StartLaunch(selector_.kernel);
    for (auto& [task, runs] : std::exchange(parts_, {})) {
      task.at.runs = RunTable(*runs, 1 << task.block_shift);
      plan_.AddTask(task, DivideUp(task.lists, selector_.group_lists));
    }
    table_bytes_ = 0;
  }

 private:
  struct Part {
    SelectTask task;
    const std::vector<RowRun>* runs;
  };

  Address RunTable(const std::vector<RowRun>& runs, int block_rows) {
    std::vector<Run> entries;
    int block = 0;
    for (const auto& [rows, position, mask, mask_pitch] : runs) {
      entries.push_back({{rows.rows, mask}, rows.count, block, position, mask_pitch});
      block += Narrow(DivideUp(rows.count, block_rows));
    }
    return plan_.Table(std::move(entries));
  }

  PlanBuilder& plan_;
  const Metric metric_;
  const Selector selector_;
  std::vector<BoundsWanted> tables_;
  std::vector<Part> parts_;
  int64_t table_bytes_ = 0;
};

}  // namespace

std::vector<Lists> PlanNearest(PlanBuilder& plan, const Metric& metric,
                               const std::vector<Selection>& selections) {
  int64_t queries = 0;
  int k = 0;
  for (const Selection& selection : selections) {
    queries += selection.queries.count;
    k = std::max(k, selection.k);
  }
  std::vector<Geometry> geometries;
  double rows_measured = 0;
  bool suits_two = true;
  for (const Selection& selection : selections) {
    geometries.push_back(Cut(plan.device(), metric, selection, queries));
    rows_measured = std::max(rows_measured, RowsMeasured(selection, geometries.back()));
    suits_two &= geometries.back().is_bounded && SuitsTwo(metric, selection);
  }
  Waves waves(plan, metric,
              SelectorFor(plan.device(), "nearest", k, queries, rows_measured, suits_two));
  std::vector<Lists> lists;
  lists.reserve(selections.size());
  for (size_t i = 0; i < selections.size(); ++i)
    lists.push_back(waves.Add(selections[i], geometries[i], selections[i].k));
  waves.Flush();
  return lists;
}

Lists PlanWithin(PlanBuilder& plan, const Metric& metric, Selection selection,
                 std::vector<int64_t> starts) {
  selection.k = kGuessedRowsWithin;
  const int queries = selection.queries.count;
  const Geometry geometry = Cut(plan.device(), metric, selection, queries);
  const int64_t places =
      std::clamp<int64_t>(kFirstTryPlaces / queries / geometry.slices, 1, kFirstTryPlacesPerList);
  Waves waves(plan, metric,
              SelectorFor(plan.device(), "within", selection.k, queries,
                          RowsMeasured(selection, geometry)));
  Lists lists = waves.Add(selection, geometry, Narrow(places), std::move(starts));
  waves.Flush();
  return lists;
}

}  // namespace ocula::engine::match
