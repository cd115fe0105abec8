#include "engine/ops/template/fft.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "engine/core/arithmetic.h"
#include "engine/core/remembering.h"
#include "engine/ops/template/fft_grid.h"

namespace ocula::engine::templates {
namespace {

// Four complex numbers.
constexpr int64_t kEntryBytes = 64;

// A GPU has fewer for long lines, so that those stay in its cache.
int LineWorkers(const DeviceTraits& device, int64_t lines, int length) {
  const int workers = WorkersFor(device, lines);
  if (UsesStrips(device) || IsHeld(device, length)) return workers;
  return std::min(workers, 3 * device.compute_units);
}

ProgramSpec ProgramFor(const DeviceTraits& device, int length) {
  const bool is_held = IsHeld(device, length);
  return ProgramOf(
      device,
      {LanesFile(device), is_held ? "template/line_local.cl" : "template/line_global.cl",
       "template/fft.cl", "template/correlate.cl"},
      is_held ? kLineGroupSize : 2 * kLineGroupSize,
      {Define("HELD_LENGTH", is_held ? kHeldLength : 1)});
}

// Later quadrants repeat the first, whose small angles are the most accurate.
std::vector<std::complex<double>> RootsOfUnity(int length) {
  std::vector<std::complex<double>> roots(length);
  const int quadrant = length / 4;
  for (int k = 0; k < quadrant; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / length);
  for (int k = quadrant; k < length; ++k) {
    roots[k] = {roots[k - quadrant].imag(), -roots[k - quadrant].real()};
  }
  return roots;
}

// Lines are padded, so that their entries at one height do not compete for a cache's sets.
Columns ColumnsOf(const FftGrid& grid, int quads, int channels) {
  return {.quads = quads, .channels = channels, .line_pitch = grid.height + 4};
}

int64_t LinesOf(const FftGrid& grid, const Columns& columns) {
  return int64_t{grid.pairs} * columns.quads * columns.channels;
}

Address NewColumns(PlanBuilder& plan, const FftGrid& grid, const Columns& columns) {
  return plan.NewBuffer(LinesOf(grid, columns) * columns.line_pitch * kEntryBytes);
}

}  // namespace

Address FftPlanner::Spectrum::ChannelAt(int channel) const {
  return address + kEntryBytes * channel * columns.line_pitch;
}

FftPlanner::FftPlanner(PlanBuilder& plan, const Inputs& inputs, Address pivots)
    : plan_(plan),
      inputs_(inputs),
      pivots_(pivots),
      grid_(CheapestGrid(plan.device(), inputs)),
      row_program_(ProgramFor(plan.device(), grid_.width)),
      column_program_(ProgramFor(plan.device(), grid_.height)),
      row_roots_(plan.Constant(RootsOfUnity(grid_.width))),
      column_roots_(plan.Constant(RootsOfUnity(grid_.height))) {}

Correlations FftPlanner::Plan(const Inputs& band, WindowSums wanted) {
  const Spectrum values = Transform(band, kFactorValue);
  Correlations found{.pitch = pitch(), .grid = values.grid, .largest = values.largest};
  if (wanted.sums) {
    found.sums = CorrelateEachChannel(values, kFactorWeight);
    found.weighted_sums =
        band.has_weights() ? CorrelateEachChannel(values, kFactorSquaredWeight) : found.sums;
  }
  found.products = CorrelateAllChannels(values, kFactorWeightedValue);
  if (wanted.squares) {
    found.squares =
        CorrelateAllChannels(Transform(band, kFactorSquaredValue), kFactorSquaredWeight);
  }
  return found;
}

FftPlanner::Spectrum FftPlanner::Transform(const Inputs& band, int factor) {
  const int rows = band.positions().height;
  FftGrid grid = grid_;
  grid.pairs *= Narrow(DivideUp(rows, grid.step_y));
  const bool needs_largest = factor == kFactorValue && !band.is_exact();
  const Address largest =
      needs_largest ? plan_.Constant(std::vector<float>(grid.pairs)) : Address();
  Spectrum spectrum = TransformColumns(band.image, grid, grid.width / 4, factor, largest);
  spectrum.rows = rows;
  return spectrum;
}

Address FftPlanner::CorrelateEachChannel(const Spectrum& image, int pattern_factor) {
  Spectrum target = image;
  target.columns.quads = grid_.step_x / 4;
  target.address = NewColumns(plan_, target.grid, target.columns);
  return Correlate(image, Pattern(pattern_factor), target, inputs_.channels());
}

Address FftPlanner::CorrelateAllChannels(const Spectrum& image, int pattern_factor) {
  return Correlate(image, Pattern(pattern_factor), image, 1);
}

FftPlanner::Spectrum FftPlanner::TransformColumns(const DeviceTensor& source, const FftGrid& grid,
                                                  int quads, int factor, Address largest) {
  const Columns columns = ColumnsOf(grid, quads, inputs_.channels());
  const Address address = NewColumns(plan_, grid, columns);
  const int workers = LineWorkers(plan_.device(), LinesOf(grid, columns), grid.height);
  plan_.AddLaunch({column_program_, "template_columns"},
                  ColumnsTask{.at = {source.address, inputs_.mask_address(), pivots_, column_roots_,
                                     address, largest},
                              .source = PixelsOf(source),
                              .mask = PixelsOf(inputs_.mask),
                              .grid = grid,
                              .columns = columns,
                              .factor = factor,
                              .workers = workers},
                  workers);
  AddTransformWork(LinesOf(grid, columns), grid.height);
  return {.address = address, .columns = columns, .grid = grid, .largest = largest};
}

const FftPlanner::Spectrum& FftPlanner::Pattern(int factor) {
  if (!patterns_.contains(factor)) {
    FftGrid grid = grid_;
    grid.pairs = 1;
    const int quads = Narrow(DivideUp(inputs_.pattern.width(), 4));
    const Columns columns = ColumnsOf(grid, quads, inputs_.channels());
    const auto transform = [&] {
      const Address address = TransformColumns(inputs_.pattern, grid, quads, factor, {}).address;
      return Made{
          {{{ElementType::kUint8, {LinesOf(grid, columns), columns.line_pitch * kEntryBytes}},
            address}}};
    };
    const Origin origin = inputs_.origin.Then(absl::StrCat("spectrum ", factor, " ", grid.height));
    patterns_[factor] = {Remember(plan_, origin, transform)->tensors[0].address, columns, grid};
  }
  return patterns_[factor];
}

Address FftPlanner::Correlate(const Spectrum& image, const Spectrum& pattern,
                              const Spectrum& target, int planes) {
  const FftGrid& grid = image.grid;
  const int channels = inputs_.channels() / planes;
  const int64_t row_quads = int64_t{grid.pairs} * grid.height / 4;
  const int row_workers = LineWorkers(plan_.device(), row_quads, grid.width);
  plan_.StartLaunch({row_program_, "template_rows"});
  for (int plane = 0; plane < planes; ++plane) {
    const int64_t line_bytes = kEntryBytes * row_workers * grid.width;
    plan_.AddTask(
        RowsTask{.at = {image.ChannelAt(plane), pattern.ChannelAt(plane), target.ChannelAt(plane),
                        row_roots_, NewLines(row_workers, grid.width),
                        plan_.NewBuffer(line_bytes * channels),
                        channels > 1 ? plan_.NewBuffer(line_bytes) : Address()},
                 .grid = grid,
                 .image = image.columns,
                 .pattern = pattern.columns,
                 .target = target.columns,
                 .channels = channels,
                 .workers = row_workers},
        row_workers);
    AddTransformWork(row_quads * (channels + 1) + int64_t{grid.height} / 4 * channels, grid.width);
  }

  const int64_t plane_bytes = int64_t{image.rows} * pitch() * SizeOf(ElementType::kFloat64);
  const Address sums = plan_.NewBuffer(planes * plane_bytes);
  const int64_t column_quads = int64_t{grid.pairs} * grid.step_x / 4;
  const int column_workers = LineWorkers(plan_.device(), column_quads, grid.height);
  plan_.StartLaunch({column_program_, "template_sums"});
  for (int plane = 0; plane < planes; ++plane) {
    plan_.AddTask(
        SumsTask{.at = {target.ChannelAt(plane), column_roots_, sums + plane * plane_bytes,
                        NewLines(column_workers, grid.height)},
                 .grid = grid,
                 .columns = target.columns,
                 .sums_pitch = pitch(),
                 .sums_rows = image.rows,
                 .is_whole = inputs_.is_exact() ? 1 : 0,
                 .workers = column_workers},
        column_workers);
    AddTransformWork(column_quads, grid.height);
  }
  return sums;
}

Address FftPlanner::NewLines(int workers, int length) {
  if (IsHeld(plan_.device(), length)) return {};
  return plan_.NewBuffer(kEntryBytes * workers * length);
}

void FftPlanner::AddTransformWork(int64_t quads, int length) {
  const double work_per_stage = UsesStrips(plan_.device()) ? 45 : 200;
  plan_.AddWork(work_per_stage * static_cast<double>(quads) * length *
                PointCost(plan_.device(), length));
}

}  // namespace ocula::engine::templates
