// Pictures of keypoints and matches, as uint8 BGR. Images are as for DrawBoxes().
#pragma once

#include "ocula/results.h"

namespace ocula::cli {

// Each is a small green circle, with a radius that shows its angle.
Tensor DrawKeypoints(const Tensor& image, const Tensor& keypoints);

// The images side by side. Green lines join a sample of the inliers, and red rings mark the other
// matches.
Tensor DrawMatches(const Tensor& image, const Tensor& other_image, const VerifyResult& matches);

}  // namespace ocula::cli
