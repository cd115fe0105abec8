#include "engine/ops/template/peaks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine::templates {
namespace {

constexpr int kGroupSize = 256;

int MostPeaks(const PeakOptions& options) {
  return options.max_count.value_or(options.threshold ? 1000 : 1);
}

// Scores times this are better when lower.
float SignOf(Method method) { return method.sum == kSumOfDifferences ? 1 : -1; }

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
  const int64_t most_peaks =
      std::min<int64_t>(MostPeaks(options), cells_of({radius.width + 1, radius.height + 1}));
  const ProgramSpec program =
      ProgramOf(plan.device(), {"template/lowest.cl", "template/peaks.cl"}, kGroupSize);
  const int workers = WorkersFor(plan.device(), DivideUp(cells, program.group_size));
  const auto new_keys = [&plan](int64_t count) {
    return plan.NewBuffer(count * SizeOf(ElementType::kInt64));
  };
  const double threshold = options.threshold ? *options.threshold * SignOf(method) : kLargest;
  FoundPeaks found{
      plan.NewTensor({ElementType::kInt32, {1}}),
      plan.NewTensor({ElementType::kUint8, {most_peaks * static_cast<int64_t>(sizeof(Peak))}})};
  const PeaksTask task{.at = {.scores = scores.address,
                              .bests = new_keys(cells),
                              .found = new_keys(cells),
                              .shortlist = new_keys(std::min(cells, workers * most_peaks)),
                              .shortlisted = plan.NewBuffer(SizeOf(ElementType::kInt32)),
                              .peaks = found.peaks.address,
                              .total = found.total.address},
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
                       .most_peaks = Narrow(most_peaks),
                       .workers = workers};
  // Large cells are few, and each work-item reads lines of its own, so they are spread thinly.
  PeaksTask search = task;
  search.workers = WorkersFor(plan.device(), cells);
  plan.AddLaunch({program, "template_cell_bests"}, search, search.workers);
  plan.AddLaunch({program, "template_find_peaks"}, task, workers);
  plan.AddLaunch({program, "template_pick_peaks"}, task, 1);
  plan.AddWork(kWorkPerScore * scores.width() * scores.height() +
               kWorkPerCell * static_cast<double>(cells));
  return found;
}

std::vector<Tensor> ReadPeaks(const Tensor& total, const Tensor& peaks, Method method,
                              const PeakOptions& options, std::vector<std::string>& warnings) {
  const int passed = total.ToVector<int>().front();
  std::vector<Peak> best(peaks.spec().bytes() / sizeof(Peak));
  peaks.CopyTo(best.data(), 1);
  best.resize(std::min<size_t>(best.size(), passed));
  std::ranges::sort(best, {}, [sign = SignOf(method)](const Peak& peak) {
    return std::tuple(peak.score * sign, peak.y, peak.x);
  });
  const int64_t count = std::ssize(best);
  if (passed > count && options.threshold && !options.max_count) {
    warnings.push_back(absl::StrCat(passed, " peaks pass the threshold, and only the best ", count,
                                    " are returned; set options.peaks.max_count"));
  }

  std::vector<int32_t> boxes;
  std::vector<float> positions;
  std::vector<float> scores;
  for (const Peak& peak : best) {
    boxes.insert(boxes.end(), {peak.x, peak.y, peak.width, peak.height});
    positions.insert(positions.end(), {static_cast<float>(peak.x) + peak.offset_x,
                                       static_cast<float>(peak.y) + peak.offset_y});
    scores.push_back(peak.score);
  }
  return {*Tensor::FromVector({count, 4}, std::move(boxes)),
          *Tensor::FromVector({count, 2}, std::move(positions)),
          *Tensor::FromVector({count}, std::move(scores))};
}

}  // namespace ocula::engine::templates
