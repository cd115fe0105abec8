#include "engine/ops/table/table.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine::table {
namespace {

#include "kernels/table/tasks.inc"

constexpr int kGroupSize = 256;
// Every group adds up the sums of the spans before its own, so they must be few.
constexpr int64_t kMostSpans = 1024;
constexpr int64_t kLeastSpan = 8192;
constexpr int kStripKeys = 1 << 15;
constexpr double kWorkPerRow = 20;
constexpr double kWorkPerKey = 1000;

bool UsesStrips(const PlanBuilder& plan) { return plan.device().kernels == DeviceKind::kCpu; }

KernelSpec Kernel(const PlanBuilder& plan, std::string name) {
  return {{{"common/group.cl", "table/tasks.inc", "table/scan.cl", "table/gather.cl",
            "table/sort.cl", UsesStrips(plan) ? "table/sort_strips.cl" : "table/sort_tiles.cl"},
           UsesStrips(plan) ? 1 : kGroupSize},
          std::move(name)};
}

ScanTask ScanOf(PlanBuilder& plan, const DeviceTensor& list) {
  const int64_t span = std::max(DivideUp(list.height(), kMostSpans), kLeastSpan);
  const int64_t spans = std::max<int64_t>(DivideUp(list.height(), span), 1);
  plan.AddWork(kWorkPerRow * list.height());
  return {.at = {.values = list.address,
                 .count = list.count,
                 .span_sums = plan.NewBuffer(spans * int64_t{sizeof(int32_t)}),
                 .total = plan.NewCount()},
          .capacity = list.height(),
          .span = Narrow(span),
          .spans = Narrow(spans)};
}

void LaunchScans(PlanBuilder& plan, const std::vector<ScanTask>& tasks) {
  plan.StartLaunch(Kernel(plan, "table_sum_spans"));
  for (const ScanTask& task : tasks) plan.AddTask(task, task.spans - 1);
  plan.StartLaunch(Kernel(plan, "table_scan"));
  for (const ScanTask& task : tasks) plan.AddTask(task, task.spans);
}

// The places that the runs of this span take.
int64_t PlacesOf(const SortTask& task, int64_t span) {
  const int64_t rest = task.capacity % span;
  return task.capacity / span * std::min<int64_t>(span, task.most) +
         std::min<int64_t>(rest, task.most);
}

Sorted NewRuns(PlanBuilder& plan, SortTask& task, int64_t span) {
  const int64_t places = PlacesOf(task, span);
  Sorted runs{plan.NewTensor({ElementType::kInt64, {places}}, task.at.sorted_count),
              plan.NewTensor({ElementType::kInt32, {places}}, task.at.sorted_count)};
  task.at.sorted_keys = runs.keys.address;
  task.at.sorted_order = runs.order.address;
  return runs;
}

}  // namespace

std::vector<Scan> PlanScans(PlanBuilder& plan, const std::vector<DeviceTensor>& lists) {
  std::vector<ScanTask> tasks;
  std::vector<Scan> scans;
  for (const DeviceTensor& list : lists) {
    ScanTask& task = tasks.emplace_back(ScanOf(plan, list));
    scans.push_back({plan.NewTensor(list.spec, list.count), task.at.total});
    task.at.starts = scans.back().starts.address;
  }
  LaunchScans(plan, tasks);
  return scans;
}

std::vector<DeviceTensor> PlanCompactions(PlanBuilder& plan,
                                          const std::vector<DeviceTensor>& flags) {
  std::vector<ScanTask> tasks;
  std::vector<DeviceTensor> kept;
  for (const DeviceTensor& list : flags) {
    ScanTask& task = tasks.emplace_back(ScanOf(plan, list));
    task.at.kept = kept.emplace_back(plan.NewTensor(list.spec, task.at.total)).address;
  }
  LaunchScans(plan, tasks);
  return kept;
}

std::vector<Sorted> PlanSorts(PlanBuilder& plan, const std::vector<Sort>& sorts) {
  // A GPU would rather search more runs than launch again.
  const int fan_in = UsesStrips(plan) ? 4 : 64;
  int64_t span = UsesStrips(plan) ? kStripKeys : kSortTile, largest = 0;
  std::vector<SortTask> tasks;
  std::vector<Sorted> sorted;
  plan.StartLaunch(Kernel(plan, UsesStrips(plan) ? "table_sort_strips" : "table_sort_tiles"));
  for (const auto& [keys, most] : sorts) {
    SortTask& task = tasks.emplace_back(
        SortTask{.at = {.keys = keys.address, .count = keys.count, .sorted_count = plan.NewCount()},
                 .capacity = keys.height(),
                 .most = Narrow(std::min(most, Limits::kHighestCount)),
                 .span = Narrow(span),
                 .fan_in = fan_in});
    sorted.push_back(NewRuns(plan, task, span));
    plan.AddTask(task, std::max<int64_t>(DivideUp(task.capacity, span), 1));
    plan.AddWork(kWorkPerRow * task.capacity + kWorkPerKey * sorted.back().keys.height());
    largest = std::max<int64_t>(largest, task.capacity);
  }
  // At least one launch, though it be empty, so that most sizes can share a batch.
  do {
    plan.StartLaunch(Kernel(plan, "table_merge_runs"));
    for (size_t i = 0; i < tasks.size(); ++i) {
      SortTask& task = tasks[i];
      if (task.capacity <= span) continue;
      task.at.keys = task.at.sorted_keys;
      task.at.order = task.at.sorted_order;
      task.span = Narrow(span);
      sorted[i] = NewRuns(plan, task, span * fan_in);
      plan.AddTask(task, DivideUp(PlacesOf(task, span), kGroupItems));
    }
    span *= fan_in;
  } while (span < largest);
  return sorted;
}

std::vector<Columns> PlanGathers(PlanBuilder& plan, const std::vector<Gather>& gathers) {
  std::vector<Columns> results;
  plan.StartLaunch(Kernel(plan, "table_gather"));
  for (const auto& [order, columns] : gathers) {
    Columns& gathered = results.emplace_back();
    for (const DeviceTensor& column : columns) {
      TensorSpec spec = column.spec;
      spec.shape[0] = order.height();
      const int64_t piece = std::min(DevicePitch(spec), kRowAlignment);
      const int64_t pieces = DevicePitch(spec) / piece;
      const Address target = gathered.emplace_back(plan.NewTensor(spec, order.count)).address;
      plan.AddTask(GatherTask{.at = {column.address, order.address, order.count, target},
                              .capacity = order.height(),
                              .piece_bytes = Narrow(piece),
                              .row_pieces = Narrow(pieces)},
                   DivideUp(order.height() * pieces, kGroupItems));
    }
  }
  return results;
}

}  // namespace ocula::engine::table
