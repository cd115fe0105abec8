#include "engine/ops/image/kernels.h"

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/integral/kernels.h"

namespace ocula::engine::image {
namespace {

static_assert(kUint8 == static_cast<int>(ElementType::kUint8) &&
              kFloat64 == static_cast<int>(ElementType::kFloat64));

struct Family {
  Grid tile;
  int group_size;
  const char* resize_file;
};

Family FamilyOf(const DeviceTraits& device) {
  if (device.kernels == DeviceKind::kCpu) return {{1024, 16}, 1, "image/resize_strips.cl"};
  return {{1, 1}, 256, "image/resize_tiles.cl"};
}

}  // namespace

RowFormat FormatOf(const DeviceTensor& tensor) {
  return {DevicePitch(tensor.spec), Narrow(tensor.spec.row_elements()),
          static_cast<int>(tensor.spec.type)};
}

Grid RunsOf(const DeviceTensor& tensor) {
  return {Narrow(DivideUp(tensor.spec.row_elements(), kRunLength)), tensor.height()};
}

Grid UsualTile(const DeviceTraits& device) { return FamilyOf(device).tile; }

int64_t GroupsFor(const DeviceTraits& device, Grid grid, std::optional<Grid> tile) {
  const Family family = FamilyOf(device);
  const auto [width, height] = tile.value_or(family.tile);
  return DivideUp(DivideUp(grid.columns, width) * DivideUp(grid.rows, height), family.group_size);
}

ProgramSpec ProgramOf(const DeviceTraits& device, const std::vector<std::string>& files) {
  const Family family = FamilyOf(device);
  ProgramSpec program{
      {"image/tasks.inc", "image/shares.cl", "image/rows.cl"},
      family.group_size,
      {Define("TILE_WIDTH", family.tile.columns), Define("TILE_HEIGHT", family.tile.rows)}};
  program.files.insert(program.files.end(), files.begin(), files.end());
  return program;
}

KernelSpec Kernel(const DeviceTraits& device, std::string name) {
  std::vector<std::string> files = {"common/border.cl",           integral::WidestFloatFile(device),
                                    "image/pointwise.cl",         "image/resize.cl",
                                    FamilyOf(device).resize_file, "image/otsu.cl",
                                    "image/local_threshold.cl"};
  if (device.has_float64)
    files.insert(files.end(), {"image/convert_wide.cl", "image/local_threshold_float.cl"});
  return {ProgramOf(device, files), std::move(name)};
}

absl::Status CheckPixels(const PlanBuilder& plan, absl::string_view field, const TensorSpec& image,
                         std::initializer_list<int64_t> channels) {
  return CheckImage(
      plan, field, image,
      {ElementType::kUint8, ElementType::kUint16, ElementType::kInt16, ElementType::kFloat32},
      channels);
}

}  // namespace ocula::engine::image
