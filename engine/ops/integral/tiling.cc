#include "engine/ops/integral/tiling.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/core/kernel_spec.h"

namespace ocula::engine::integral {
namespace {

// Twelve segments divide evenly among any number of channels, and a step of 64-bit sums fits the
// 32 KiB of local memory that every device has.
constexpr int kStep = 16;
constexpr int kTileGroupSize = 12 * kStep;
constexpr int kMostSteps = 8;
constexpr int kWidestTileHalo = 32;
constexpr int kSumsInScanPart = 8;
// On an H200, scanning a 4K table's edges takes it from 0.036 ms to 0.042.
constexpr int kMostUnscannedEdges = 48;

// Whole vectors, and whole pixels of any number of channels.
constexpr int kStripRound = 24;
constexpr int kWidestStrip = 1366 * kStripRound;  // Its line fits the second-level cache.
constexpr int kStripSlack = 8;
constexpr int kWidestStripHalo = 256;
constexpr int kLeastStripRows = 16;
constexpr int kLargestStrip = 1 << 22;

// How many groups keep a compute unit busy. Any more only make more edges.
constexpr int64_t kTileGroupsForUnit = 6;
constexpr int64_t kStripsForUnit = 4;

TableTiling UprightTiles(const TableExtent& table, int compute_units) {
  int elements = kStep * table.channels;
  while (kTileGroupSize % elements != 0 || elements < std::min(table.elements, kTileGroupSize))
    elements += kStep * table.channels;
  const int64_t steps_down = DivideUp(table.rows, kStep);
  const int64_t group_steps =
      DivideUp(steps_down * RoundUp(table.elements, elements), kTileGroupSize);
  int64_t steps = DivideUp(group_steps, compute_units * kTileGroupsForUnit);
  // One step more costs less than a scan.
  if (DivideUp(steps_down, kMostUnscannedEdges + 1) == steps + 1) ++steps;
  return {elements, Narrow(std::min<int64_t>({steps, steps_down, kMostSteps})) * kStep};
}

TableTiling TiltedTiles(const TableExtent& table) {
  if (table.elements <= kTileGroupSize) return {table.elements, kStep};
  const int rows = std::min({kStep, kWidestTileHalo / table.channels, table.rows});
  const int halo = rows * table.channels;
  return {kTileGroupSize - 2 * halo, rows, halo};
}

// Equal strips, as few across as can be.
TableTiling Strips(const TableExtent& table, int compute_units) {
  const int64_t across = DivideUp(table.elements, kWidestStrip);
  const int elements = Narrow(RoundUp(DivideUp(table.elements, across), kStripRound));
  const int64_t shared = DivideUp(table.rows * across, compute_units * kStripsForUnit);
  const int rows = Narrow(std::clamp<int64_t>(shared, kLeastStripRows, kLargestStrip / elements));
  return {.elements = elements,
          .rows = std::min(rows, table.rows),
          .line_pitch = elements + kStripSlack};
}

}  // namespace

TileFamily TileFamilyFor(const DeviceTraits& device) {
  if (device.kernels == DeviceKind::kCpu) return {"strips", 1};
  return {"tiles",
          kTileGroupSize,
          {Define("STEP", kStep), Define("MOST_ROWS", kMostSteps * kStep)},
          kMostUnscannedEdges};
}

TableTiling UprightTiling(const DeviceTraits& device, const TableExtent& table) {
  return device.kernels == DeviceKind::kCpu ? Strips(table, device.compute_units)
                                            : UprightTiles(table, device.compute_units);
}

TableTiling TiltedTiling(const DeviceTraits& device, const TableExtent& table) {
  if (device.kernels == DeviceKind::kGpu) return TiltedTiles(table);
  TableTiling tiling = Strips(table, device.compute_units);
  tiling.rows = std::min(tiling.rows, kWidestStripHalo / table.channels);
  tiling.halo = tiling.rows * table.channels;
  const int span = std::min(tiling.elements + 2 * tiling.halo, table.elements);
  const int diagonals = Narrow(RoundUp(span + tiling.halo + kStripSlack, kStripSlack));
  tiling.line_pitch = tiling.elements + 2 * diagonals;
  return tiling;
}

int ScanParts(const DeviceTraits& device, int64_t lines, int64_t length) {
  if (device.kernels == DeviceKind::kCpu) return 1;
  // Parts are read twice, so they pay only while whole lines cannot fill the device.
  const int64_t enough = device.compute_units * kTileGroupsForUnit * kTileGroupSize;
  int64_t parts = 1;
  while (kTileGroupSize % (2 * parts) == 0 && length > parts * kSumsInScanPart &&
         lines * parts < enough) {
    parts *= 2;
  }
  return Narrow(parts);
}

}  // namespace ocula::engine::integral
