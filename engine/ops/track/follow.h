// Pyramidal Lucas-Kanade, with the results of OpenCV's calcOpticalFlowPyrLK.
#pragma once

#include <optional>

#include "engine/ops/track/pyramid.h"

namespace ocula::engine::track {

// For the steps that find their own points.
absl::Status CheckStreamOptions(const CornerOptions& corners, const TrackOptions& tracking);

struct Search {
  TensorSpec frame;
  DeviceTensor first;  // Pyramids, made with the same options.
  DeviceTensor second;
  DeviceTensor points;  // float32 rows that begin with x and y. Any values are safe.
  std::optional<DeviceTensor> guesses;
  // Whether a window may also get lighter or darker, which OpenCV takes for motion.
  bool ignores_brightness = false;
};

// Each has the points' rows and count.
struct Followed {
  DeviceTensor points;
  DeviceTensor found;
  DeviceTensor errors;
};

// Everything must be valid.
Followed PlanFollowing(PlanBuilder& plan, const Search& search, const TrackOptions& options);

// The points that were found inside the image, at places that are allowed.
struct Survivors {
  DeviceTensor rows;    // int32, counted: which of the search's points each is.
  DeviceTensor points;  // Where every one of those went.
};

Survivors PlanSurvivors(PlanBuilder& plan, const Search& search, const corners::Allowed& allowed,
                        const TrackOptions& options);

}  // namespace ocula::engine::track
