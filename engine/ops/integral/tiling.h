// How a table is cut up for each family of kernels. kernels/integral/tables.cl has the terms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/core/traits.h"

namespace ocula::engine::integral {

// A table's size, and the channels that its elements cycle through.
struct TableExtent {
  int elements = 0;
  int rows = 0;
  int channels = 0;
};

struct TableTiling {
  int elements = 0;
  int rows = 0;
  int halo = 0;
  int line_pitch = 0;  // The sums that a strip keeps.
};

// What a family's kernels are built with.
struct TileFamily {
  std::string name;  // Ends those of its files and kernels.
  int group_size = 0;
  std::vector<std::string> defines;
  // An upright tile adds up this many edges before it sooner than a launch could scan them.
  int most_unscanned_edges = 0;
};

TileFamily TileFamilyFor(const DeviceTraits& device);

TableTiling UprightTiling(const DeviceTraits& device, const TableExtent& table);
TableTiling TiltedTiling(const DeviceTraits& device, const TableExtent& table);

// Into how many parts to cut each line of a scan. It divides the family's group.
int ScanParts(const DeviceTraits& device, int64_t lines, int64_t length);

}  // namespace ocula::engine::integral
