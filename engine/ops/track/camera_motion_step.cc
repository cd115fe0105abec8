// The corners are this frame's, and are followed back. So they can keep off what moves in it, and
// the step needs nothing of the previous frame but its pyramid.
#include <algorithm>
#include <cmath>

#include "engine/core/arithmetic.h"
#include "engine/core/checks.h"
#include "engine/ops/track/follow.h"
#include "engine/ops/track/steps.h"
#include "engine/ops/verify/step.h"

namespace ocula::engine::track {
namespace {

// As a share of the spacing of an even grid of that many. Corners then fill about the whole frame.
constexpr double kSpread = 0.75;

CornerOptions SeedingFor(const TensorSpec& frame, const CameraMotionOptions& options) {
  CornerOptions seeding = options.corners;
  if (!options.spreads_corners) return seeding;
  const auto pixels = static_cast<double>(frame.rows() * frame.columns());
  seeding.min_distance = kSpread * std::sqrt(pixels / seeding.max_corners);
  return seeding;
}

absl::StatusOr<Values> PlanCameraMotion(const CameraMotionOptions& options, PlanBuilder& plan,
                                        Operands values) {
  const TrackOptions& tracking = options.tracking;
  const Value &previous = values[0], &frame = values[1], &moving = values[2];
  OCULA_RETURN_IF_ERROR(corners::CheckMask(plan, "moving", moving, frame.spec));
  if (!HaveOneSize(previous.spec, frame.spec)) return Values(verify::ResultsWithPoints().size());
  const DeviceTensor points = corners::PlanCorners(
      plan, PyramidLayout(frame.spec, tracking).FirstLevelOf(frame.tensor()),
      {moving.if_present(), /*avoids_mask=*/true}, SeedingFor(frame.spec, options));
  // A camera changes its exposure when something passes, which would lose the scene's faint
  // corners.
  const Survivors back = PlanSurvivors(
      plan,
      {frame.spec, frame.tensor(), previous.tensor(), points, {}, /*ignores_brightness=*/true}, {},
      tracking);
  const verify::Pair pair{{back.points.address, back.points.pitch(), back.rows.address},
                          {points.address, points.pitch(), back.rows.address},
                          back.rows.height(),
                          back.rows.count,
                          Narrow(std::max(frame.spec.rows(), frame.spec.columns()))};
  return verify::PlanResultsWithPoints(plan, pair, options.verify);
}

}  // namespace

absl::StatusOr<Step> CameraMotionStep(Operand frame, Operand moving,
                                      const CameraMotionOptions& options) {
  OCULA_RETURN_IF_ERROR(CheckStreamOptions(options.corners, options.tracking));
  OCULA_RETURN_IF_ERROR(CheckRanges(options.verify, "verify."));
  if (frame.name.empty() || frame.is_previous)
    return Invalid("frame must name a stream's input or a step's result, as it is for this frame");
  Operand previous{.field = "the frame before", .name = frame.name, .is_previous = true};
  moving.is_optional = true;
  return Step{.operands = {std::move(previous), std::move(frame), std::move(moving)},
              .results = verify::ResultsWithPoints(),
              .plan = std::bind_front(PlanCameraMotion, options),
              .prepare = std::bind_front(PreparePyramid, "frame", options.tracking)};
}

}  // namespace ocula::engine::track
