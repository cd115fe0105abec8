// ORB (Rublee et al., ICCV 2011), with the results of OpenCV's.
#pragma once

#include "engine/ops/features/detector.h"

namespace ocula::engine::orb {

inline constexpr int kLength = 32;

// The options are valid.
features::Described PlanOrb(PlanBuilder& plan, const features::Subject& subject,
                            const FeatureOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::orb
