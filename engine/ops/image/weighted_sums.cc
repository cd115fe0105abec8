#include "engine/ops/image/weighted_sums.h"

#include <algorithm>

#include "engine/core/arithmetic.h"

namespace ocula::engine::image {
namespace {

// On a GPU, a work-item takes up to this many rows, while enough others are left to fill it.
constexpr int kMostTileRows = 8;
constexpr int kItemsForUnit = 1024;

// Of the image and of the result, so that a strip's columns and lines stay in a core's cache.
constexpr int kWidestStripRuns = 512;
constexpr int64_t kStripsForUnit = 4;
// Read or written. Each strip has memory of its own, and may waste most of a batch.
constexpr int64_t kLeastStripRows = int64_t{6} * kRunLength;

void PlanTiles(PlanBuilder& plan, const DeviceTensor& image, const DeviceTensor& result,
               const ResizeRounding& rounding, std::vector<Taps> columns, std::vector<Taps> rows) {
  const int64_t spare =
      int64_t{result.width()} * result.height() / kItemsForUnit / plan.device().compute_units;
  const ResizeTilesTask task{
      .at = {image.address, result.address, plan.Constant(std::move(columns)),
             plan.Constant(std::move(rows))},
      .pixels = {result.width(), result.height()},
      .tile = {1, Narrow(std::clamp<int64_t>(spare, 1, kMostTileRows))},
      .image = FormatOf(image),
      .result = FormatOf(result),
      .rounding = rounding,
      .channels = Narrow(result.spec.channels())};
  LaunchOver(plan, Kernel(plan.device(), "image_resize_tiles"), task, task.pixels, task.tile);
}

std::vector<Taps> ForEachElement(const std::vector<Taps>& columns, int channels) {
  std::vector<Taps> elements;
  const int64_t count = RoundUp(std::ssize(columns) * channels, kRunLength);
  elements.reserve(count);
  for (Taps taps : columns) {
    taps.first *= channels;
    taps.last *= channels;
    for (int i = 0; i < channels; ++i, ++taps.first, ++taps.last) elements.push_back(taps);
  }
  elements.resize(count, elements.back());
  return elements;
}

// Lists the rows that the taps read, and makes the taps count along that list.
std::vector<int> KeepUsedRows(std::vector<Taps>& rows) {
  std::vector<int> used = {rows[0].first};
  for (Taps& taps : rows) {
    if (taps.last_weight == 0) taps.last = taps.first;
    while (used.back() < taps.last) used.push_back(std::max(used.back() + 1, taps.first));
    const int unused = used.back() + 1 - Narrow(std::ssize(used));
    taps.first -= unused;
    taps.last -= unused;
  }
  used.insert(used.end(), kRunLength - 1, used.back());
  return used;
}

Grid ChooseStrip(Grid runs, Grid used_runs, int compute_units) {
  const int widest = std::max(runs.columns, used_runs.columns);
  const int64_t width = DivideUp(runs.columns, DivideUp(widest, kWidestStripRuns));
  const int64_t all_runs =
      int64_t{runs.columns} * runs.rows + int64_t{used_runs.columns} * used_runs.rows;
  const int64_t bands =
      std::min(DivideUp(compute_units * kStripsForUnit, DivideUp(runs.columns, width)),
               DivideUp(all_runs, widest * kLeastStripRows));
  return {Narrow(width), Narrow(DivideUp(runs.rows, bands))};
}

// The most elements that a strip of `runs` loads, from its taps to whole pixels and whole runs.
int MostColumns(const std::vector<Taps>& elements, int runs, int channels) {
  const int64_t width = int64_t{runs} * kRunLength;
  int most = 0;
  for (int64_t left = 0; left < std::ssize(elements); left += width) {
    const int64_t last = std::min(left + width, std::ssize(elements)) - 1;
    most = std::max(most, elements[last].last - elements[left].first);
  }
  return most + 2 * (channels + kRunLength);
}

void PlanStrips(PlanBuilder& plan, const DeviceTensor& image, const DeviceTensor& result,
                const ResizeRounding& rounding, const std::vector<Taps>& columns,
                std::vector<Taps> rows) {
  const int channels = Narrow(result.spec.channels());
  std::vector<Taps> elements = ForEachElement(columns, channels);
  std::vector<int> used_rows = KeepUsedRows(rows);
  const Grid runs = RunsOf(result);
  const Grid strip = ChooseStrip(runs, {RunsOf(image).columns, Narrow(std::ssize(used_rows))},
                                 plan.device().compute_units);
  // An odd pitch spreads the lines over the cache's sets.
  const int line_pitch = strip.columns | 1;
  const int scratch_pitch =
      (kResizeLines + 1) * line_pitch + MostColumns(elements, strip.columns, channels);
  const int64_t strips = GroupsFor(plan.device(), runs, strip);
  const ResizeStripsTask task{
      .at = {image.address, result.address, plan.Constant(std::move(elements)),
             plan.Constant(std::move(used_rows)), plan.Constant(std::move(rows)),
             plan.NewBuffer(strips * scratch_pitch * kRunLength * SizeOf(ElementType::kFloat32))},
      .runs = runs,
      .tile = strip,
      .image = FormatOf(image),
      .result = FormatOf(result),
      .rounding = rounding,
      .channels = channels,
      .line_pitch = line_pitch,
      .scratch_pitch = scratch_pitch};
  LaunchOver(plan, Kernel(plan.device(), "image_resize_strips"), task, runs, strip);
}

}  // namespace

DeviceTensor PlanWeightedSums(PlanBuilder& plan, const DeviceTensor& image, ElementType type,
                              const ResizeRounding& rounding, std::vector<Taps> columns,
                              std::vector<Taps> rows) {
  TensorSpec spec{type, image.spec.shape};
  spec.shape[0] = std::ssize(rows);
  spec.shape[1] = std::ssize(columns);
  DeviceTensor result = plan.NewTensor(spec);
  if (plan.device().kernels == DeviceKind::kCpu) {
    PlanStrips(plan, image, result, rounding, columns, std::move(rows));
  } else {
    PlanTiles(plan, image, result, rounding, std::move(columns), std::move(rows));
  }
  return result;
}

}  // namespace ocula::engine::image
