// SIFT and ORB against their references, in each family of kernels.
#include "tests/reference/features.h"

#include <bit>

#include "engine/ops/features/step.h"
#include "engine/ops/orb/pairs.h"
#include "engine/pipeline/run.h"
#include "tests/kernels/rig.h"
#include "tests/reference/picture.h"

namespace ocula::test {
namespace {

using enum ElementType;
using reference::Feature;

// Noise at several scales, which has blobs and corners everywhere.
Tensor Clouds(int width, int height, Random& random) {
  std::vector<double> pixels(static_cast<size_t>(width) * height, 128);
  for (const int sigma : {1, 2, 5}) {
    const auto noise =
        reference::MakePicture(width, height, [&](int, int) { return random.Real(-1, 1); });
    const std::vector<double> blurred = reference::Blur(noise, sigma, 3 * sigma).pixels;
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] += 150 * sigma * blurred[i];
  }
  for (double& pixel : pixels) pixel = std::clamp(std::round(pixel), 0.0, 255.0);
  return MakeTensor(kUint8, {height, width}, pixels);
}

engine::Planner Finder(const Tensor& image, FeatureOptions options,
                       const std::optional<Tensor>& keypoints = {}) {
  options.intensity_scale = 1;
  return engine::PlannerOf(
      engine::features::FeaturesStep({"image", image}, {}, keypoints, options));
}

std::vector<Feature> FeaturesIn(const std::vector<Tensor>& results) {
  std::vector<Feature> features;
  for (int64_t i = 0; i < results[0].spec().rows(); ++i) {
    const std::vector<double> row = results[0].Slice(i, 1).ToVector<double>();
    features.push_back(
        {row[0], row[1], row[2], row[3], row[4], results[1].Slice(i, 1).ToVector<int>()});
  }
  return features;
}

bool IsAlike(const Feature& one, const Feature& other) {
  if (std::hypot(one.x - other.x, one.y - other.y) > 0.02 ||
      std::abs(one.size / other.size - 1) > 0.005 ||
      std::abs(std::remainder(one.angle - other.angle, 360)) > 1 ||
      std::abs(one.response - other.response) > 1e-3 * std::abs(one.response) + 1e-9)
    return false;
  int bits = 0, steps = 0;
  for (size_t i = 0; i < one.descriptor.size(); ++i) {
    bits += std::popcount<unsigned>(one.descriptor[i] ^ other.descriptor[i]);
    steps = std::max(steps, std::abs(one.descriptor[i] - other.descriptor[i]));
  }
  return one.descriptor.size() == 32 ? bits <= 3 : steps <= 1;
}

// Rounding decides a few: a peak at the threshold, or a gradient between two bins.
class Tally {
 public:
  void Compare(const std::vector<Feature>& found, const std::vector<Feature>& expected) {
    int alone = 0;
    for (const auto& [these, those] :
         {std::pair(&found, &expected), std::pair(&expected, &found)}) {
      for (const Feature& one : *these)
        alone +=
            std::ranges::none_of(*those, [&](const Feature& other) { return IsAlike(one, other); })
                ? 1
                : 0;
    }
    EXPECT_LE(alone, 2 + std::ssize(expected) / 8)
        << "of " << found.size() << " and " << expected.size();
    alone_ += alone;
    all_ += std::ssize(found) + std::ssize(expected);
  }

  void ExpectAgreement(double share) const {
    EXPECT_GT(all_, 2000);
    EXPECT_LE(static_cast<double>(alone_), (1 - share) * static_cast<double>(all_));
  }

 private:
  int64_t alone_ = 0;
  int64_t all_ = 0;
};

struct SizedOptions {
  Size size;
  FeatureOptions options;
};

template <typename Reference>
void ExpectLikeReference(const std::vector<SizedOptions>& cases, const Reference& reference,
                         double share) {
  Random random(1);
  Tally tally;
  for (const auto& [size, options] : cases) {
    SCOPED_TRACE(absl::StrCat(size.width, "x", size.height));
    const Tensor image = Clouds(size.width, size.height, random);
    const std::vector<Feature> expected = reference(image, options);
    for (const engine::DeviceTraits& traits : Rig::Shared().variants())
      tally.Compare(FeaturesIn(Rig::Shared().Run(Finder(image, options), traits)), expected);
  }
  tally.ExpectAgreement(share);
}

TEST(Sift, EqualsTheReference) {
  ExpectLikeReference({{{1, 1}},
                       {{5, 97}},
                       {{6, 6}},
                       {{112, 56}},
                       {{113, 57}, {.upscale = Upscale::kShifted}},
                       {{513, 33}},
                       {{225, 129}, {.upscale = Upscale::kNone}},
                       {{67, 71}, {.octave_layers = 1, .contrast_threshold = 0}},
                       {{61, 47}, {.octave_layers = 8, .edge_threshold = 4}},
                       {{127, 101}, {.contrast_threshold = 0.01, .sigma = 3.5}},
                       {{53, 41}, {.sigma = 0.9}}},
                      reference::Sift, 0.99);
}

TEST(Orb, EqualsTheReference) {
  constexpr FeatureMethod kOrb = FeatureMethod::kOrb;
  ExpectLikeReference(
      {{{1, 1}, {kOrb}},
       {{63, 63}, {kOrb}},
       {{317, 127}, {kOrb}},
       {{211, 199}, {kOrb, 40}},
       {{70, 38}, {.method = kOrb, .border = 4, .fast_threshold = 0}},
       {{149, 151}, {.method = kOrb, .scale_factor = 2, .levels = 3, .border = 9}},
       {{131, 97}, {.method = kOrb, .max_features = 90, .levels = 1, .score = CornerScore::kFast}}},
      [](const Tensor& image, const FeatureOptions& options) {
        return reference::Orb(image, options, engine::orb::kPairOffsets);
      },
      0.99);
}

TEST(Features, AreTheSameInAnyBatchAndWhenTheirKeypointsAreGiven) {
  Random random(2);
  const Tensor image = Clouds(150, 110, random), other = Clouds(150, 110, random);
  for (const FeatureMethod method : {FeatureMethod::kSift, FeatureMethod::kOrb}) {
    for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
      const std::vector<Tensor> alone = Rig::Shared().Run(Finder(image, {method}), traits);
      ASSERT_GT(alone[0].spec().rows(), 50);
      const auto batch =
          Rig::Shared().RunBatch({Finder(other, {method}), Finder(image, {method})}, traits);
      for (const std::vector<Tensor>& again :
           {batch[1].tensors, Rig::Shared().Run(Finder(image, {method}, alone[0]), traits)}) {
        EXPECT_TRUE(Same(again[0], alone[0]));
        EXPECT_TRUE(Same(again[1], alone[1]));
      }
    }
  }
}

TEST(Sift, TheBestAreTheFirstOfAllEvenIfThoseNeedMoreRoom) {
  Random random(3);
  const Tensor image = random.Image(kUint8, {200, 200});
  FeatureOptions options{
      .octave_layers = 8, .contrast_threshold = 0, .edge_threshold = 1e6, .sigma = 1.1};
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    options.max_features.reset();
    ASSERT_FALSE(Rig::Shared()
                     .RunPlan(Must(engine::MakePlan(Finder(image, options), traits, {})))
                     .room_wanted.empty());
    const std::vector<Tensor> all = Rig::Shared().Run(Finder(image, options), traits);
    EXPECT_TRUE(std::ranges::is_sorted(FeaturesIn(all), std::greater(), &Feature::response));
    options.max_features = 77;
    const std::vector<Tensor> best = Rig::Shared().Run(Finder(image, options), traits);
    EXPECT_TRUE(Same(best[0], all[0].Slice(0, 77)));
    EXPECT_TRUE(Same(best[1], all[1].Slice(0, 77)));
  }
}

}  // namespace
}  // namespace ocula::test
