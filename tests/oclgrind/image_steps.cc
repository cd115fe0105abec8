#include "tests/oclgrind/image_steps.h"

#include "engine/ops/image/pointwise.h"
#include "engine/ops/image/resize.h"
#include "engine/ops/image/threshold.h"
#include "tests/support/support.h"

namespace ocula::test {

absl::Status PlanEveryImageStep(engine::PlanBuilder& plan) {
  using enum ElementType;
  using engine::DeviceTensor;
  DeviceTensor flow = plan.Upload(Random(1).Image(kUint8, {13, 15, 2}));
  flow = Must(engine::image::PlanResize(plan, flow, {Size{17, 14}}));
  flow = Must(engine::image::PlanConvert(plan, flow, {kFloat64}));
  flow = Must(engine::image::PlanCrop(plan, flow, {1, 2, 15, 11}));
  flow = Must(engine::image::PlanConvert(plan, flow, {kInt16}));
  const DeviceTensor speed =
      Must(engine::image::PlanResize(plan, engine::image::PlanMagnitude(plan, flow),
                                     {Size{11, 9}, engine::image::Interpolation::kArea}));
  const DeviceTensor bytes = Must(engine::image::PlanConvert(plan, speed, {kUint8, 20}));

  const engine::Step sauvola =
      Must(engine::image::LocalThresholdStep({"image"}, {engine::image::LocalMethod::kSauvola, 3}));
  DeviceTensor mask = Must(engine::image::PlanOtsu(plan, speed, false)).mask;
  for (const DeviceTensor& image : {speed, bytes}) {
    const DeviceTensor local =
        Must(sauvola.plan_scaled(plan, engine::Values{engine::Value(image)}, {}))
            .values[0]
            .tensor();
    mask = Must(engine::image::PlanArithmetic(plan, mask, local,
                                              engine::image::Arithmetic::kAbsoluteDifference));
  }
  const engine::Values masks = {mask, mask};
  mask = Must(Must(engine::image::AddWeightedStep({}, {}, {})).plan(plan, masks))[0].tensor();
  plan.Download(mask);
  const engine::Step in_range = Must(engine::image::InRangeStep({}, {{10}, {100, 200}}));
  plan.Download(Must(in_range.plan(plan, engine::Values{engine::Value(flow)}))[0].tensor());
  return absl::OkStatus();
}

}  // namespace ocula::test
