// The host's side of kernels/image.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/plan_builder.h"

namespace ocula::engine::image {

#include "kernels/image/tasks.inc"

RowFormat FormatOf(const DeviceTensor& tensor);
Grid RunsOf(const DeviceTensor& tensor);
Grid UsualTile(const DeviceTraits& device);
// Enough for a work-item to each tile of `grid`. The default is the family's usual tile.
int64_t GroupsFor(const DeviceTraits& device, Grid grid, std::optional<Grid> tile = {});

// `files`, after those that share out a grid and read rows.
ProgramSpec ProgramOf(const DeviceTraits& device, const std::vector<std::string>& files);
// The kernel of this name in the folder's one program.
KernelSpec Kernel(const DeviceTraits& device, std::string name);

// Adds a launch with a work-item for each tile of `grid`.
template <typename Task>
void LaunchOver(PlanBuilder& plan, const KernelSpec& kernel, const Task& task, Grid grid,
                std::optional<Grid> tile = {}) {
  constexpr double kWorkPerPiece = 100;
  plan.AddLaunch(kernel, task, GroupsFor(plan.device(), grid, tile));
  plan.AddWork(kWorkPerPiece * grid.columns * grid.rows);
}

// CheckImage() for the types that most steps take: uint8, uint16, int16 and float32.
absl::Status CheckPixels(const PlanBuilder& plan, absl::string_view field, const TensorSpec& image,
                         std::initializer_list<int64_t> channels = {1, 2, 3, 4});

}  // namespace ocula::engine::image
