#include "engine/ops/match/match.h"

#include <algorithm>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"

namespace ocula::engine {
namespace {

using ulong = uint64_t;
#include "kernels/match/tasks.inc"

constexpr int kMaxK = 1024;
constexpr int kMaxLength = 4096;
// Row arithmetic in the kernels must stay within 31 bits.
constexpr int64_t kMaxRows = int64_t{1} << 30;
constexpr int kTile = 64;
constexpr int kGroupsPerComputeUnit = 8;

absl::Status CheckDescriptors(absl::string_view field, const TensorSpec& spec, Norm norm) {
  if (spec.shape.size() != 2 || spec.columns() < 1 || spec.columns() > kMaxLength ||
      spec.rows() > kMaxRows) {
    return Invalid(field, " is ", spec.ToString(), "; it must be [rows, length], with at most ",
                   kMaxRows, " rows and a length from 1 to ", kMaxLength);
  }
  if (norm == Norm::kHamming && spec.type != ElementType::kUint8) {
    return Invalid("options.norm is Hamming and ", field, " is ", NameOf(spec.type),
                   "; Hamming distance needs uint8");
  }
  return CheckType(absl::StrCat(field, ".element_type"), spec.type,
                   {ElementType::kUint8, ElementType::kFloat32});
}

// Tensors with no rows are not looked at: callers rarely know what type nothing should have.
absl::Status Check(const DeviceTensor& query, const std::vector<DeviceTensor>& train,
                   const MatchOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckRange("options.k", options.k.value_or(1), 1, kMaxK));
  if (query.height() == 0) return absl::OkStatus();
  OCULA_RETURN_IF_ERROR(CheckDescriptors("query", query.spec, options.norm));
  for (size_t image = 0; image < train.size(); ++image) {
    const TensorSpec& rows = train[image].spec;
    if (rows.rows() == 0) continue;
    const std::string field = absl::StrCat("train[", image, "]");
    if (rows.type != query.spec.type || rows.columns() != query.spec.columns()) {
      return Invalid("query is ", query.spec.ToString(), " and ", field, " is ", rows.ToString(),
                     "; their types and lengths must agree");
    }
    OCULA_RETURN_IF_ERROR(CheckDescriptors(field, rows, options.norm));
  }
  return absl::OkStatus();
}

// Its program also has the merging kernel.
KernelSpec ScanKernel(const DeviceTraits& device, ElementType type, Norm norm) {
  const bool strips = device.kernels == DeviceKind::kCpu;
  return {{{strips ? "common/lanes_eight.cl" : "common/lanes_one.cl", "match/tasks.inc",
            IsFloat(type) ? "match/metric_l2_float.cl" : "match/metric_integer.cl", "match/heap.cl",
            "match/merge.cl", strips ? "match/scan_strips.cl" : "match/scan_tiles.cl"},
           strips ? 1 : 4 * kTile,
           {Define("TILE", kTile), Define("IS_HAMMING", norm == Norm::kHamming)}},
          strips ? "match_scan_strips" : "match_scan_tiles"};
}

// Few queries cannot fill the device unless the rows are sliced, but every slice adds a list to
// fill and merge.
int64_t SliceRows(const DeviceTraits& device, int64_t query_tiles, int64_t rows, int k) {
  const int64_t slices =
      DivideUp(int64_t{device.compute_units} * kGroupsPerComputeUnit, query_tiles);
  return RoundUp(std::max<int64_t>(DivideUp(rows, slices), int64_t{16} * k), kTile);
}

}  // namespace

absl::StatusOr<NearestRows> PlanMatch(PlanBuilder& plan, const DeviceTensor& query,
                                      const std::vector<DeviceTensor>& train,
                                      const MatchOptions& options) {
  OCULA_RETURN_IF_ERROR(Check(query, train, options));
  int64_t rows = 0;
  for (const DeviceTensor& image : train) rows += image.height();
  const int queries = query.height();
  const int k = Narrow(std::min<int64_t>(options.k.value_or(1), rows));
  const int64_t places = int64_t{queries} * k;
  if (places > kMaxRows) {
    return Exhausted(queries, " queries with options.k ", k, " make over ", kMaxRows, " matches");
  }
  NearestRows nearest{plan.NewTensor({ElementType::kInt32, {places}}),
                      plan.NewTensor({ElementType::kInt32, {places}}),
                      plan.NewTensor({ElementType::kFloat32, {places}})};
  if (places == 0) return nearest;

  const int64_t query_tiles = DivideUp(queries, kTile);
  const int64_t slice_rows = std::min(SliceRows(plan.device(), query_tiles, rows, k), kMaxRows);
  const int64_t slice_bytes = places * int64_t{sizeof(Candidate)};
  int64_t slices = 0;
  for (const DeviceTensor& image : train) slices += DivideUp(image.height(), slice_rows);
  if (slices > plan.device().max_workspace_bytes / slice_bytes) {
    return Exhausted(queries, " queries with options.k ", k, " against ", train.size(),
                     " images need more device memory than one request may have (",
                     plan.device().max_workspace_bytes, " bytes); send fewer at a time");
  }
  const Address lists = plan.NewBuffer(slices * slice_bytes);

  const KernelSpec scan = ScanKernel(plan.device(), query.spec.type, options.norm);
  plan.StartLaunch(scan);
  Address next_list = lists;
  for (size_t image = 0; image < train.size(); ++image) {
    const int64_t image_slices = DivideUp(train[image].height(), slice_rows);
    if (image_slices == 0) continue;
    plan.AddTask(ScanTask{.at = {query.address, train[image].address, next_list},
                          .queries = queries,
                          .rows = train[image].height(),
                          .length_bytes = Narrow(query.spec.row_bytes()),
                          .pitch = query.pitch_in(kRowAlignment),
                          .slice_rows = Narrow(slice_rows),
                          .image = static_cast<int>(image),
                          .k = k},
                 query_tiles * image_slices);
    next_list = next_list + image_slices * slice_bytes;
  }
  plan.AddLaunch({scan.program, "match_merge"},
                 MergeTask{.at = {lists, nearest.images.address, nearest.rows.address,
                                  nearest.distances.address},
                           .queries = queries,
                           .lists = Narrow(slices),
                           .k = k,
                           .take_root = options.norm == Norm::kL2 ? 1 : 0},
                 DivideUp(queries, scan.program.group_size));
  return nearest;
}

}  // namespace ocula::engine
