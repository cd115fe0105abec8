#include "engine/ops/image/threshold.h"

#include <algorithm>
#include <cmath>

#include "common/status.h"
#include "engine/core/arithmetic.h"
#include "engine/ops/image/kernels.h"
#include "engine/ops/image/range.h"
#include "engine/ops/image/steps.h"

namespace ocula::engine::image {
namespace {

// The level is `computed` if that is set, and otherwise `given`.
DeviceTensor PlanMask(PlanBuilder& plan, const DeviceTensor& image, Address computed, float given,
                      bool invert) {
  DeviceTensor mask = plan.NewTensor({ElementType::kUint8, image.spec.shape});
  const ThresholdTask task{.at = {image.address, mask.address, computed},
                           .runs = RunsOf(mask),
                           .image = FormatOf(image),
                           .mask = FormatOf(mask),
                           .level = given,
                           .invert = invert ? 1 : 0};
  LaunchOver(plan, Kernel(plan.device(), "image_threshold"), task, task.runs);
  return mask;
}

DeviceTensor PlanOtsuLevel(PlanBuilder& plan, const DeviceTensor& image) {
  const DeviceTraits& device = plan.device();
  const int bins = SizeOf(image.spec.type) == 2 ? kManyBins : kFewBins;
  const Grid runs = RunsOf(image);
  const int64_t count = int64_t{image.width()} * image.height();
  // Enough to fill the device, while they hold no more bins than the image has pixels.
  const int parts = Narrow(
      std::min({int64_t{device.compute_units}, GroupsFor(device, runs), DivideUp(count, bins)}));

  DeviceTensor level = plan.NewTensor({ElementType::kFloat32, {1}});
  const OtsuTask task{.at = {.image = image.address,
                             .ranges = plan.NewBuffer(int64_t{parts} * 2 * 4),
                             .histograms = plan.NewBuffer(int64_t{parts} * bins * 4),
                             .level = level.address},
                      .runs = runs,
                      .image = FormatOf(image),
                      .parts = parts,
                      .bins = bins};
  if (IsFloat(image.spec.type)) plan.AddLaunch(Kernel(device, "image_otsu_ranges"), task, parts);
  plan.AddLaunch(Kernel(device, "image_otsu_histograms"), task, parts);
  plan.AddLaunch(Kernel(device, "image_otsu_total"), task, bins / kFewBins);
  plan.AddLaunch(Kernel(device, "image_otsu_level"), task, 1);
  plan.AddWork(50 * static_cast<double>(count));
  return level;
}

}  // namespace

DeviceTensor PlanThreshold(PlanBuilder& plan, const DeviceTensor& image, double level,
                           bool invert) {
  // Rounding to a float must not carry the level up to an integer that is above it.
  if (!IsFloat(image.spec.type)) level = std::floor(level);
  return PlanMask(plan, image, {}, static_cast<float>(level), invert);
}

absl::StatusOr<OtsuResult> PlanOtsu(PlanBuilder& plan, const DeviceTensor& image, bool invert) {
  OCULA_RETURN_IF_ERROR(CheckPixels(plan, "image", image.spec, {1}));
  const DeviceTensor level = PlanOtsuLevel(plan, PlanWithoutNoData(plan, {image})[0]);
  return OtsuResult{PlanMask(plan, image, level.address, 0, invert), level};
}

absl::StatusOr<Step> ThresholdStep(Operand image, const ThresholdOptions& options) {
  const bool invert = options.invert;
  if (const double* given = std::get_if<double>(&options.method)) {
    return ImageStep({std::move(image)},
                     [level = *given, invert](PlanBuilder& plan, Operands images) {
                       return PlanThreshold(plan, images[0].tensor(), level, invert);
                     });
  }
  if (!std::get<bool>(options.method)) return Invalid("level is required, unless otsu is true");
  const auto plan_otsu = [invert](PlanBuilder& plan, Operands images) -> absl::StatusOr<Values> {
    OCULA_ASSIGN_OR_RETURN(const OtsuResult result, PlanOtsu(plan, images[0].tensor(), invert));
    return Values{result.mask, result.level};
  };
  return Step{{std::move(image)}, {{"image"}, {"level"}}, plan_otsu};
}

}  // namespace ocula::engine::image
