// Geometric verification of matches. proto/ocula/v1/verify.proto defines the results.
#pragma once

#include <optional>
#include <vector>

#include "engine/core/job.h"
#include "ocula/feature_options.h"

namespace ocula::engine::verify {

inline constexpr int64_t kMaxMatches = 1'000'000;

// One image's end of some matches.
struct Side {
  Address points;  // Rows of floats that begin with x and y.
  int pitch = 0;
  Address rows;  // If set, int32: which row each match has. Otherwise it has its own.
};

struct Pair {
  Side first;
  Side second;
  int capacity = 0;  // At most kMaxMatches.
  Address count;
  // If set, the second image's longer side. The model is then the one that most of that image
  // agrees with, instead of the most matches.
  int scene_side = 0;
};

struct Verified {
  DeviceTensor matrix;
  DeviceTensor inliers;  // With the pair's count.
  DeviceTensor plane;
  // int32 [4]: the protocol's three, and 1 more than the first match that is not usable, or 0.
  DeviceTensor counts;
  // Only if they were asked for.
  DeviceTensor points;
  DeviceTensor other_points;
};

// The options are valid. The pairs share their launches.
std::vector<Verified> PlanVerification(PlanBuilder& plan, const std::vector<Pair>& pairs,
                                       const VerifyOptions& options, bool returns_points = false);

}  // namespace ocula::engine::verify
