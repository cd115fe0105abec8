#include "engine/ops/integral/tables.h"

#include <algorithm>
#include <initializer_list>
#include <limits>

#include "engine/core/arithmetic.h"
#include "engine/ops/integral/tiling.h"

namespace ocula::engine::integral {
namespace {

bool HasNarrowSums(const TensorSpec& image, TableKind kind, ElementType type) {
  return type == ElementType::kInt32 ||
         (type == ElementType::kFloat32 && !IsFloat(image.type) && FitsInt32(image, kind));
}

// How pixels are read and added up.
std::vector<std::string> SumFiles(const DeviceTraits& device, const TensorSpec& image,
                                  TableKind kind, ElementType type) {
  if (IsFloat(image.type)) return {"integral/pixels_float.cl", "integral/sums_double.cl"};
  if (HasNarrowSums(image, kind, type))
    return {"integral/pixels_integer.cl", "integral/sums_uint.cl"};
  // A CPU adds doubles faster than it converts integers to them. Most GPUs do not.
  if (device.kernels == DeviceKind::kCpu && device.has_float64 && IsFloat(type) &&
      LargestEntry(image, kind) < int64_t{1} << std::numeric_limits<double>::digits) {
    return {"integral/pixels_integer.cl", "integral/sums_double.cl"};
  }
  return {"integral/pixels_integer.cl", WidestFloatFile(device), "integral/sums_long.cl"};
}

ProgramSpec ProgramFor(const TileFamily& family, std::vector<std::string> files) {
  const std::string own = family.name + ".cl";
  files.insert(files.begin(), {"integral/tasks.inc"});
  files.insert(files.end(), {"common/fetch.cl", "integral/tables.cl", "integral/upright.cl",
                             "integral/tilted.cl", "integral/scan.cl", "integral/" + own,
                             "integral/upright_" + own, "integral/tilted_" + own});
  return {std::move(files), family.group_size, family.defines};
}

// Plans the launches of one table. A launch that a small table does not need has no groups.
class TablePlanner {
 public:
  TablePlanner(PlanBuilder& plan, const SummedImage& image, const DeviceTensor& table,
               TableKind kind)
      : plan_(plan),
        family_(TileFamilyFor(plan.device())),
        program_(ProgramFor(family_, SumFiles(plan.device(), image.spec, kind, table.spec.type))),
        sum_bytes_(HasNarrowSums(image.spec, kind, table.spec.type) ? 4 : 8),
        extent_{Narrow(table.spec.row_elements()), table.height(), image.picture.channels} {
    const TableTiling tiling = kind == TableKind::kTiltedSum
                                   ? TiltedTiling(plan.device(), extent_)
                                   : UprightTiling(plan.device(), extent_);
    task_ = {.at = {.image = image.address, .table = table.address},
             .image = image.picture,
             .squared = kind == TableKind::kSquaredSum ? 1 : 0,
             .store = StoreCode(table.spec.type),
             .table_pitch = table.pitch(),
             .line_pitch = tiling.line_pitch,
             .tile_elements = tiling.elements,
             .tile_rows = tiling.rows,
             .tiles_across = Narrow(DivideUp(extent_.elements, tiling.elements)),
             .bands = Narrow(DivideUp(extent_.rows, tiling.rows)),
             .halo = tiling.halo};
    task_.at.lines =
        plan.NewBuffer(int64_t{task_.bands} * task_.tiles_across * tiling.line_pitch * sum_bytes_);
  }

  void Upright() {
    const int rows = task_.bands * task_.tile_rows;
    const int right_edges = task_.tiles_across - 1;
    const int row_sums = rows * extent_.channels;
    task_.at.columns = NewBottomEdges();
    task_.at.rows = plan_.NewBuffer(int64_t{right_edges} * row_sums * sum_bytes_);

    task_.is_scanned_across = right_edges > family_.most_unscanned_edges ? 1 : 0;
    task_.is_scanned_down = task_.bands - 1 > family_.most_unscanned_edges ? 1 : 0;
    const EdgeScanTask across{.at = {task_.at.rows},
                              .columns = row_sums,
                              .rows = right_edges,
                              .column_stride = 1,
                              .row_stride = row_sums};
    const EdgeScanTask corners{.at = {task_.at.rows + (task_.tile_rows - 1) * sum_bytes_},
                               .columns = right_edges * extent_.channels,
                               .rows = task_.bands,
                               .column_stride = rows,
                               .row_stride = task_.tile_rows};

    RunTiles("edges", right_edges > 0 ? task_.bands : task_.bands - 1);
    Scan({across}, task_.is_scanned_across != 0);
    Scan({DownTheBands(task_.at.columns), corners}, task_.is_scanned_down != 0);
    RunTiles("write", task_.bands);
  }

  void Tilted() {
    task_.at.columns = NewBottomEdges();
    task_.at.falling = NewBottomEdges();
    task_.at.rising = NewBottomEdges();
    EdgeScanTask falling = DownTheBands(task_.at.falling);
    falling.drift = task_.tile_rows * extent_.channels;
    // The same, seen in a mirror.
    EdgeScanTask rising = falling;
    rising.at.sums = task_.at.rising + (extent_.elements - 1) * sum_bytes_;
    rising.column_stride = -1;

    task_.stage = kStageDiagonals;
    RunTiles("tilted", task_.bands - 1);
    Scan({falling, rising});
    task_.stage = kStageColumns;
    RunTiles("tilted", task_.bands - 1);
    Scan({DownTheBands(task_.at.columns)});
    task_.stage = kStageTable;
    RunTiles("tilted", task_.bands);
  }

 private:
  Address NewBottomEdges() {
    return plan_.NewBuffer(int64_t{task_.bands - 1} * extent_.elements * sum_bytes_);
  }

  EdgeScanTask DownTheBands(Address edges) const {
    return {.at = {edges},
            .columns = extent_.elements,
            .rows = task_.bands - 1,
            .column_stride = 1,
            .row_stride = extent_.elements};
  }

  void RunTiles(absl::string_view kernel, int bands) {
    const int tiles_in_group =
        std::max(family_.group_size / (task_.tile_elements + 2 * task_.halo), 1);
    plan_.AddLaunch({program_, absl::StrCat("integral_", kernel, "_", family_.name)}, task_,
                    DivideUp(int64_t{bands} * task_.tiles_across, tiles_in_group));
  }

  void Scan(std::initializer_list<EdgeScanTask> scans, bool is_needed = true) {
    plan_.StartLaunch({program_, "integral_scan"});
    if (!is_needed) return;
    for (EdgeScanTask scan : scans) {
      const int64_t length = scan.drift == 0
                                 ? scan.rows
                                 : std::min<int64_t>(scan.rows, DivideUp(scan.columns, scan.drift));
      if (length < 2) continue;
      const int64_t lines = scan.columns + int64_t{scan.rows - 1} * scan.drift;
      scan.parts = ScanParts(plan_.device(), lines, length);
      plan_.AddTask(scan, DivideUp(lines * scan.parts, family_.group_size));
    }
  }

  PlanBuilder& plan_;
  const TileFamily family_;
  const ProgramSpec program_;
  const int64_t sum_bytes_;
  const TableExtent extent_;
  TableTask task_{};
};

}  // namespace

int64_t LargestEntry(const TensorSpec& image, TableKind kind) {
  const int64_t pixel =
      image.type == ElementType::kUint8 ? 255 : (image.type == ElementType::kInt16 ? 32768 : 65535);
  return image.rows() * image.columns() * (kind == TableKind::kSquaredSum ? pixel * pixel : pixel);
}

bool FitsInt32(const TensorSpec& image, TableKind kind) {
  return LargestEntry(image, kind) <= std::numeric_limits<int32_t>::max();
}

DeviceTensor PlanTable(PlanBuilder& plan, const SummedImage& image, TableKind kind,
                       ElementType type) {
  TensorSpec spec{type, image.spec.shape};
  ++spec.shape[0];
  ++spec.shape[1];
  DeviceTensor table = plan.NewTensor(spec);
  TablePlanner planner(plan, image, table, kind);
  if (kind == TableKind::kTiltedSum) {
    planner.Tilted();
  } else {
    planner.Upright();
  }
  return table;
}

}  // namespace ocula::engine::integral
