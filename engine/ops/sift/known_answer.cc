#include <cmath>
#include <numeric>

#include "engine/ops/features/step.h"
#include "engine/ops/known_images.h"
#include "engine/ops/sift/sift.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::sift {

// The strongest keypoint is at the centre of a blob, and its descriptor has the usual length.
std::vector<KnownAnswer> KnownAnswers() {
  constexpr double kX = 100.25, kY = 30.5;
  const Tensor blob = known::Image<float>(known::kWidth, known::kHeight, [](int x, int y) {
    return std::exp(-(x - kX) * (x - kX) / 40 - (y - kY) * (y - kY) / 20);
  });
  const auto is_right = [](const std::vector<Tensor>& results) {
    const std::vector<double> keypoint = results[0].ToVector<double>(),
                              row = results[1].ToVector<double>();
    return keypoint.size() == kKeypointColumns &&
           std::hypot(keypoint[0] - kX, keypoint[1] - kY) < 0.1 &&
           std::abs(std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0)) - 512) <
               4;
  };
  return {{"SIFT",
           PlannerOf(features::FeaturesStep({"image", blob}, {}, {}, {.max_features = 1})),
           is_right,
           {"sift", "features"}}};
}

}  // namespace ocula::engine::sift
