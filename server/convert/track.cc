// Corners, and following points from frame to frame.
#include "engine/ops/corners/step.h"
#include "engine/ops/track/steps.h"
#include "server/convert/conversions.h"

namespace ocula::server {
namespace {

// The defaults that differ in the steps that find their own points.
constexpr int kUsualTracks = 500;
constexpr double kUsualBackCheck = 1;
constexpr double kUsualMotionQuality = 0.001;
constexpr double kUsualMotionThreshold = 1;

absl::StatusOr<engine::Step> ReadCornersStep(const v1::CornersRequest& request,
                                             const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand image, sources.Operand(request.image(), "image"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.OperandIfSet(request.mask(), "mask"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<CornerOptions>(request.options()));
  return engine::corners::CornersStep(std::move(image), std::move(mask), options);
}

absl::StatusOr<engine::Step> ReadTrackStep(const v1::TrackRequest& request,
                                           const Sources& sources) {
  engine::track::TrackOperands operands;
  OCULA_ASSIGN_OR_RETURN(operands.first, sources.Operand(request.first(), "first"));
  OCULA_ASSIGN_OR_RETURN(operands.second, sources.Operand(request.second(), "second"));
  OCULA_ASSIGN_OR_RETURN(operands.points, sources.Operand(request.points(), "points"));
  OCULA_ASSIGN_OR_RETURN(operands.initial_points,
                         sources.OperandIfSet(request.initial_points(), "initial_points"));
  OCULA_ASSIGN_OR_RETURN(const auto options, sources.Read<TrackOptions>(request.options()));
  return engine::track::TrackStep(std::move(operands), options);
}

template <typename Request>
absl::Status ReadStreamTracking(const Request& request, const Sources& sources,
                                CornerOptions& corners, TrackOptions& tracking) {
  OCULA_ASSIGN_OR_RETURN(corners, sources.Read<CornerOptions>(request.corners(), "corners."));
  OCULA_ASSIGN_OR_RETURN(tracking, sources.Read<TrackOptions>(request.tracking(), "tracking."));
  tracking.back_check = tracking.back_check.value_or(kUsualBackCheck);
  // The frame turns grey once, so either may say that it is RGB.
  if (corners.channel_order == ChannelOrder::kRgb) tracking.channel_order = ChannelOrder::kRgb;
  return absl::OkStatus();
}

absl::StatusOr<engine::Step> ReadTracksStep(const v1::TracksRequest& request,
                                            const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand frame, sources.Operand(request.frame(), "frame"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand mask, sources.OperandIfSet(request.mask(), "mask"));
  CornerOptions corners;
  TrackOptions tracking;
  OCULA_RETURN_IF_ERROR(ReadStreamTracking(request, sources, corners, tracking));
  if (!request.corners().has_max_corners()) corners.max_corners = kUsualTracks;
  return engine::track::TracksStep(std::move(frame), std::move(mask), corners, tracking);
}

absl::StatusOr<engine::Step> ReadCameraMotionStep(const v1::CameraMotionRequest& request,
                                                  const Sources& sources) {
  OCULA_ASSIGN_OR_RETURN(engine::Operand frame, sources.Operand(request.frame(), "frame"));
  OCULA_ASSIGN_OR_RETURN(engine::Operand moving, sources.OperandIfSet(request.moving(), "moving"));
  engine::track::CameraMotionOptions options;
  OCULA_RETURN_IF_ERROR(ReadStreamTracking(request, sources, options.corners, options.tracking));
  OCULA_ASSIGN_OR_RETURN(options.verify, sources.Read<VerifyOptions>(request.verify(), "verify."));
  options.spreads_corners = !request.corners().has_min_distance();
  if (!request.corners().has_quality()) options.corners.quality = kUsualMotionQuality;
  if (!request.verify().has_threshold()) options.verify.threshold = kUsualMotionThreshold;
  // Samples favour crowds of corners, so the scene's model may come long after another.
  if (!request.verify().has_confidence()) options.verify.confidence = 1;
  if (request.verify().model() == v1::GEOMETRIC_MODEL_UNSPECIFIED)
    options.verify.model = GeometricModel::kSimilarity;
  return engine::track::CameraMotionStep(std::move(frame), std::move(moving), options);
}

}  // namespace

void RegisterTrack(Registry& registry) {
  AddOneStep<v1::CornersResponse>(registry, "corners", "Corners", ReaderOf(ReadCornersStep));
  AddOneStep<v1::TrackResponse>(registry, "track", "Track", ReaderOf(ReadTrackStep));
  registry.steps["tracks"] = ReaderOf(ReadTracksStep);
  registry.steps["camera_motion"] = ReaderOf(ReadCameraMotionStep);
  registry.AddChecks(engine::corners::KnownAnswers());
  registry.AddChecks(engine::track::KnownAnswers());
}

}  // namespace ocula::server
