#include "engine/ops/filter/kernels.h"

#include "common/status.h"
#include "engine/core/arithmetic.h"

namespace ocula::engine::filter {

KernelSpec Kernel(const PlanBuilder& plan, std::string name) {
  return {image::ProgramOf(
              plan.device(),
              {"common/border.cl", "common/border_choice.cl", "filter/tasks.inc", "filter/pad.cl",
               "filter/box.cl", "filter/separable.cl",
               UsesStrips(plan) ? "filter/separable_strips.cl" : "filter/separable_tiles.cl"}),
          std::move(name)};
}

absl::Status CheckBorder(Border border) {
  if (border != Border::kIgnore) return absl::OkStatus();
  return Invalid("border is ignore; it must be constant, replicate, reflect or reflect_101");
}

absl::StatusOr<Padded> PlanPadding(PlanBuilder& plan, const DeviceTensor& image, Size window,
                                   Border border) {
  const int channels = Narrow(image.spec.channels()),
            left = Narrow(RoundUp(window.width / 2, image::kRunLength));
  TensorSpec spec = image.spec;
  spec.shape[0] += window.height - 1;
  spec.shape[1] += left + window.width / 2;
  if (const int64_t pixels = spec.rows() * spec.columns(); pixels > Limits::kHighestCount)
    return Exhausted("with the window's border, image has ", pixels, " pixels; the limit is ",
                     Limits::kHighestCount);
  const DeviceTensor padded = plan.NewTensor(spec);
  const BorderTask task{.at = {image.address, padded.address},
                        .runs = image::RunsOf(padded),
                        .image = FormatOf(image),
                        .padded = FormatOf(padded),
                        .height = image.height(),
                        .channels = channels,
                        .border = static_cast<int>(border),
                        .left = left * channels,
                        .top = window.height / 2};
  image::LaunchOver(plan, Kernel(plan, "filter_pad"), task, task.runs);
  return Padded{padded, (left - window.width / 2) * channels};
}

}  // namespace ocula::engine::filter
