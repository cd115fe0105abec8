#pragma once

#include "engine/core/job.h"
#include "ocula/cascade_options.h"

namespace ocula::test {

// A detection with trees and tilted features, over both steps between windows and two words.
engine::Planner SmallDetection(CascadeModel::FeatureType feature_type);

}  // namespace ocula::test
