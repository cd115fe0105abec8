#include <cmath>

#include "engine/ops/features/step.h"
#include "engine/ops/known_images.h"
#include "engine/ops/orb/orb.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::orb {

// The one corner is the brightest pixel of a quadrant that fades down and to the right, and so
// points that way. Some of its pairs are the darker first, and some are not.
std::vector<KnownAnswer> KnownAnswers() {
  constexpr int kX = 100, kY = 34;
  const Tensor quadrant = known::Image<uint8_t>(known::kWidth, known::kHeight, [](int x, int y) {
    return x >= kX && y >= kY ? std::max(250 - 2 * (x - kX + y - kY), 0) : 0;
  });
  const auto is_right = [](const std::vector<Tensor>& results) {
    const std::vector<double> keypoint = results[0].ToVector<double>();
    return !keypoint.empty() && keypoint[0] == kX && keypoint[1] == kY &&
           std::abs(keypoint[3] - 45) < 0.1 &&
           std::ranges::any_of(
               results[1].ToVector<int>(), [](int byte) { return byte % 255 != 0; });
  };
  const FeatureOptions options{
      .method = FeatureMethod::kOrb, .max_features = 2, .scale_factor = 1.1, .levels = 2};
  return {{"ORB",
           PlannerOf(features::FeaturesStep({"image", quadrant}, {}, {}, options)),
           is_right,
           {"orb"}}};
}

}  // namespace ocula::engine::orb
