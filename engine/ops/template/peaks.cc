#include "engine/ops/template/peaks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/table/table.h"

namespace ocula::engine::templates {
namespace {

constexpr int kGroupSize = 256;

int MostPeaks(const PeakOptions& options) {
  return options.max_count.value_or(options.threshold ? 1000 : 1);
}

// About the root of the radius, which balances searching a cell against comparing it
// with its neighbours.
int CellSide(int radius, int map_side) {
  constexpr int kLeastSide = 8;
  const auto root = static_cast<int>(std::sqrt(std::min(radius, map_side)));
  return std::min(std::max(root, kLeastSide), radius + 1);
}

}  // namespace

FoundPeaks PlanPeaks(PlanBuilder& plan, const DeviceTensor& scores, Size pattern, Method method,
                     const PeakOptions& options) {
  constexpr double kWorkPerScore = 50;
  constexpr double kWorkPerCell = 1000;
  constexpr double kLargest = std::numeric_limits<float>::max();
  const Size radius = options.radius.value_or(
      Size{std::max(pattern.width / 2, 1), std::max(pattern.height / 2, 1)});
  const auto cells_of = [&scores](Size cell) {
    return DivideUp(scores.width(), cell.width) * DivideUp(scores.height(), cell.height);
  };
  const Size cell = {CellSide(radius.width, scores.width()),
                     CellSide(radius.height, scores.height())};
  const int64_t cells = cells_of(cell);
  const ProgramSpec program = ProgramOf(plan.device(), {"template/peaks.cl"}, kGroupSize);
  const int workers = WorkersFor(plan.device(), DivideUp(cells, program.group_size));
  const double threshold = options.threshold ? *options.threshold * SignOf(method) : kLargest;
  // No two peaks are within the radius of each other.
  const DeviceTensor found = plan.NewTensor(
      {ElementType::kInt64, {cells_of({radius.width + 1, radius.height + 1})}}, plan.NewCount());
  PeaksTask task{.at = {.scores = scores.address,
                        .bests = plan.NewBuffer(cells * SizeOf(ElementType::kInt64)),
                        .found = found.address,
                        .total = found.count},
                 .width = scores.width(),
                 .height = scores.height(),
                 .pitch = scores.pitch(),
                 .pattern_width = pattern.width,
                 .pattern_height = pattern.height,
                 .radius_x = radius.width,
                 .radius_y = radius.height,
                 .cell_width = cell.width,
                 .cell_height = cell.height,
                 .sign = SignOf(method),
                 .threshold = static_cast<float>(std::clamp(threshold, -kLargest, kLargest)),
                 .workers = workers};
  // Large cells are few, and each work-item reads lines of its own, so they are spread thinly.
  PeaksTask search = task;
  search.workers = WorkersFor(plan.device(), cells);
  plan.AddLaunch({program, "template_cell_bests"}, search, search.workers);
  plan.AddLaunch({program, "template_find_peaks"}, task, workers);
  plan.AddWork(kWorkPerScore * scores.width() * scores.height() +
               kWorkPerCell * static_cast<double>(cells));

  const DeviceTensor chosen = table::PlanSorts(plan, {{found, MostPeaks(options)}})[0].keys;
  task.most_peaks = chosen.height();
  const std::vector<DeviceTensor> best = {
      plan.NewTensor({ElementType::kInt32, {task.most_peaks, 4}}, chosen.count),
      plan.NewTensor({ElementType::kFloat32, {task.most_peaks, 2}}, chosen.count),
      plan.NewTensor({ElementType::kFloat32, {task.most_peaks}}, chosen.count)};
  task.at = {.scores = scores.address,
             .chosen = chosen.address,
             .count = chosen.count,
             .boxes = best[0].address,
             .positions = best[1].address,
             .peak_scores = best[2].address};
  task.workers = WorkersFor(plan.device(), DivideUp(task.most_peaks, kGroupSize));
  plan.AddLaunch({program, "template_describe_peaks"}, task, task.workers);
  return {found.count_tensor(), best};
}

void WarnOfLostPeaks(const Tensor& total, const PeakOptions& options,
                     std::vector<std::string>& warnings) {
  const int passed = total.ToVector<int>().front();
  if (passed <= MostPeaks(options) || !options.threshold || options.max_count) return;
  warnings.push_back(absl::StrCat(passed, " peaks pass the threshold, and only the best ",
                                  MostPeaks(options),
                                  " are returned; set options.peaks.max_count"));
}

}  // namespace ocula::engine::templates
