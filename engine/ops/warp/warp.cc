#include "engine/ops/warp/warp.h"

#include <algorithm>
#include <cmath>

#include "engine/core/checks.h"
#include "engine/ops/filter/kernels.h"
#include "engine/ops/image/pointwise.h"

namespace ocula::engine::warp {
namespace {

using enum ElementType;
using image::FormatOf;
using image::Grid;
using image::RowFormat;
#include "kernels/warp/tasks.inc"

absl::Status CheckSides(const PlanBuilder& plan, absl::string_view field, const TensorSpec& image) {
  OCULA_RETURN_IF_ERROR(image::CheckPixels(plan, field, image));
  return CheckRange(absl::StrCat("the longer side of ", field),
                    std::max(image.rows(), image.columns()), 1, kMaxFrameSide);
}

// `task` has its map. WarpOptions and RemapOptions share the rest.
template <typename Options>
absl::StatusOr<Values> PlanSampling(PlanBuilder& plan, const std::string& kernel,
                                    const DeviceTensor& image, Size size, WarpTask task,
                                    const Options& options) {
  constexpr double kWorkPerElement = 100;
  TensorSpec spec = image.spec;
  spec.shape[0] = size.height;
  spec.shape[1] = size.width;
  OCULA_RETURN_IF_ERROR(CheckSides(plan, "image", image.spec));
  OCULA_RETURN_IF_ERROR(CheckSides(plan, "the result", spec));
  OCULA_RETURN_IF_ERROR(filter::CheckBorder(options.border));
  if (options.interpolation == Interpolation::kArea)
    return Invalid("interpolation is area; it must be nearest or linear");
  const std::vector<double>& values = options.border_value;
  if (values.size() > 1 && std::ssize(values) != spec.channels())
    return Invalid("border_value has ", values.size(), " numbers, and image is ",
                   image.spec.ToString(), "; it must have one, or one for each channel");
  for (size_t i = 0; !values.empty() && i < std::size(task.border_values); ++i)
    task.border_values[i] = static_cast<float>(values[i % values.size()]);

  const DeviceTensor result = plan.NewTensor(spec);
  const DeviceTensor coverage =
      options.coverage ? plan.NewTensor({kUint8, {size.height, size.width}}) : DeviceTensor();
  const bool strips = filter::UsesStrips(plan);
  task.at.image = image.address;
  task.at.result = result.address;
  task.at.coverage = coverage.address;
  task.grid = {Narrow(DivideUp(size.width, strips ? 8 : 1)), size.height};
  task.tile = strips ? Grid{32, 32} : Grid{1, 8};
  task.image = FormatOf(image);
  task.result = FormatOf(result);
  task.coverage = FormatOf(coverage);
  task.width = image.width();
  task.height = image.height();
  task.channels = Narrow(spec.channels());
  task.result_width = size.width;
  task.is_nearest = options.interpolation == Interpolation::kNearest ? 1 : 0;
  task.border = static_cast<int>(options.border);
  const std::string lanes = strips ? "lanes_eight.cl" : "lanes_one.cl";
  plan.AddLaunch({image::ProgramOf(plan.device(), {"common/border.cl", "common/border_choice.cl",
                                                   "common/" + lanes, "common/real_" + lanes,
                                                   "warp/tasks.inc", "warp/warp.cl"}),
                  kernel},
                 task, image::GroupsFor(plan.device(), task.grid, task.tile));
  plan.AddWork(kWorkPerElement * static_cast<double>(spec.rows() * spec.row_elements()));
  return options.coverage ? Values{result, coverage} : Values{result};
}

absl::Status CheckMatrix(const Value& matrix, bool is_inverse) {
  if (matrix.spec.shape != Shape{2, 3} && matrix.spec.shape != Shape{3, 3})
    return Invalid("matrix is ", matrix.spec.ToString(), "; it must be [2, 3] or [3, 3]");
  if (!matrix.host) return absl::OkStatus();
  std::vector<double> m = matrix.host->ToVector<double>();
  if (m.size() < 9) m.insert(m.end(), {0, 0, 1});
  const double determinant = m[0] * (m[4] * m[8] - m[5] * m[7]) -
                             m[1] * (m[3] * m[8] - m[5] * m[6]) +
                             m[2] * (m[3] * m[7] - m[4] * m[6]);
  if (!std::isfinite(determinant)) return Invalid("matrix holds a NaN or an infinity");
  return determinant != 0 || is_inverse ? absl::OkStatus() : Invalid("matrix has no inverse");
}

absl::Status CheckMaps(const TensorSpec& map, const Value& other) {
  const TensorSpec& second = other.spec;
  const bool is_fixed = map.type == kInt16;
  if (other ? map.channels() == (is_fixed ? 2 : 1) &&
                  second.type == (is_fixed ? kUint16 : kFloat32) && second.rows() == map.rows() &&
                  second.columns() == map.columns()
            : map.channels() == 2)
    return absl::OkStatus();
  return Invalid("map is ", map.ToString(), ", and other_map is ",
                 other ? second.ToString() : "unset",
                 "; give x and y together, or each as float32, or int16 x and y with uint16 "
                 "fractions, all of one size");
}

std::vector<Step::Result> ResultsOf(bool has_coverage) {
  std::vector<Step::Result> results = {{"image"}};
  if (has_coverage) results.push_back({"coverage"});
  return results;
}

}  // namespace

absl::StatusOr<Values> PlanWarp(PlanBuilder& plan, const DeviceTensor& image,
                                const DeviceTensor& matrix, const WarpOptions& options) {
  const WarpTask task{.at = {.map = matrix.address},
                      .is_affine = matrix.height() == 2 ? 1 : 0,
                      .is_inverse = options.inverse ? 1 : 0};
  return PlanSampling(plan, "warp_by_matrix", image,
                      options.size.value_or(Size{image.width(), image.height()}), task, options);
}

absl::StatusOr<Step> WarpStep(Operand image, Operand matrix, const WarpOptions& options) {
  const auto plan = [options](PlanBuilder& builder, Operands values) -> absl::StatusOr<Values> {
    OCULA_RETURN_IF_ERROR(CheckMatrix(values[1], options.inverse));
    DeviceTensor entries = values[1].tensor();
    if (entries.spec.type != kFloat32) {
      OCULA_ASSIGN_OR_RETURN(entries, image::PlanConvert(builder, entries, {kFloat32}));
    }
    return PlanWarp(builder, values[0].tensor(), entries, options);
  };
  return Step{{std::move(image), std::move(matrix)}, ResultsOf(options.coverage), plan};
}

absl::StatusOr<Step> RemapStep(Operand image, Operand map, Operand other_map,
                               const RemapOptions& options) {
  const auto plan = [options](PlanBuilder& builder, Operands values) -> absl::StatusOr<Values> {
    OCULA_RETURN_IF_ERROR(CheckMaps(values[1].spec, values[2]));
    const DeviceTensor first = values[1].tensor(),
                       second = values[2].if_present().value_or(DeviceTensor());
    const WarpTask task{.at = {.map = first.address, .other_map = second.address},
                        .map = FormatOf(first),
                        .other_map = FormatOf(second)};
    return PlanSampling(builder, "warp_by_map", values[0].tensor(), {first.width(), first.height()},
                        task, options);
  };
  return Step{
      {std::move(image), std::move(map), std::move(other_map)}, ResultsOf(options.coverage), plan};
}

}  // namespace ocula::engine::warp
