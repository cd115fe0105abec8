#include <algorithm>

#include "engine/ops/cascade/detect.h"
#include "engine/ops/cascade/step.h"
#include "engine/pipeline/run.h"

namespace ocula::engine::cascade {
namespace {

// The image is a bright square of 16, and `box` the only candidate.
KnownAnswer CheckOf(const CascadeModel& model, const DetectOptions& options, std::vector<int> box) {
  constexpr int64_t kWidth = 304;
  constexpr int64_t kHeight = 80;
  std::vector<uint8_t> pixels(kWidth * kHeight);
  for (int y = 32; y < 48; ++y) std::fill_n(pixels.begin() + y * kWidth + 128, 16, 255);

  const auto cascade = std::make_shared<const CheckedCascade>(*CheckedCascade::From(model));
  const Tensor image = *Tensor::FromVector({kHeight, kWidth}, std::move(pixels));
  return {"cascade detection",
          PlannerOf(DetectStep({"image", image}, cascade, options)),
          [=, expected = std::move(box)](const std::vector<Tensor>& hits) {
            const auto found = ReadBoxes(hits[0], hits[1], *cascade, options);
            return found.ok() && found->boxes.ToVector<int>() == expected;
          },
          {"cascade"}};
}

// The cascade's second stage wants a bright square that fills just the middle half of its window.
KnownAnswer DetectCheck() {
  const CascadeModel::Tree stump = {{{.left = 0, .right = -1, .threshold = 2.5}}, {0, 1}};
  return CheckOf({.window = {8, 8},
                  .stages = {{0, {stump}}, {1, {stump}}},
                  .features = {{.rectangles = {{{0, 0, 8, 8}, -1}, {{2, 2, 4, 4}, 4}}}}},
                 {.scale_factor = 2, .min_neighbors = 0}, {120, 24, 32, 32});
}

// Its second stage wants a middle cell that is brighter than the other eight. At the one size that
// is tried, the square is a single pixel.
KnownAnswer LbpDetectCheck() {
  const CascadeModel::Tree stump = {{{.left = 0, .right = -1, .subset = {1, 0, 0, 0, 0, 0, 0, 0}}},
                                    {1, 0}};
  return CheckOf({.window = {3, 3},
                  .stages = {{0, {stump}}, {1, {stump}}},
                  .features = {{.rectangles = {{{0, 0, 1, 1}}}}},
                  .feature_type = CascadeModel::FeatureType::kLbp},
                 {.scale_factor = 16, .min_neighbors = 0, .min_size = {48, 48}}, {112, 16, 48, 48});
}

}  // namespace

std::vector<KnownAnswer> KnownAnswers() { return {DetectCheck(), LbpDetectCheck()}; }

}  // namespace ocula::engine::cascade
