// SIFT (Lowe, IJCV 2004), with the results of OpenCV's.
#pragma once

#include "engine/ops/features/detector.h"

namespace ocula::engine::sift {

inline constexpr int kLength = 128;

// The options are valid.
features::Described PlanSift(PlanBuilder& plan, const features::Subject& subject,
                             const FeatureOptions& options);

std::vector<KnownAnswer> KnownAnswers();

}  // namespace ocula::engine::sift
