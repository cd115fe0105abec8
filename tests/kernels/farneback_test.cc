#include <algorithm>

#include "tests/kernels/rig.h"
#include "tests/kernels/scenes.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

struct FarnebackCase {
  FarnebackCase(Random& random, int width, int height, bool has_initial_flow) {
    const auto type =
        random.Pick({ElementType::kUint8, ElementType::kUint16, ElementType::kFloat32});
    first = Waves(type, width, height, 0, random);
    second = Waves(type, width, height, 1, random);
    if (!has_initial_flow) return;
    // Never whole numbers, which would put lookups exactly on the frame's edge.
    std::vector<double> vectors =
        random.Integers(ElementType::kInt32, {height, width, 2}, -24, 24).ToVector<double>();
    for (double& value : vectors) value = (value + 0.5) / 8;
    initial = MakeTensor(ElementType::kFloat32, {height, width, 2}, vectors);
  }

  // Expects the given share of pixels to be within `tolerance` of the reference, on every variant.
  void Expect(const FlowOptions& options, double share, double tolerance) const {
    const std::vector<double> expected = reference::Farneback(first, second, initial, options);
    for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
      const std::vector<double> flow =
          Rig::Shared()
              .Run(engine::FlowPlanner(first, second, initial, options), traits)[0]
              .ToVector<double>();
      ASSERT_EQ(flow.size(), expected.size());
      std::vector<double> errors;
      for (size_t i = 0; i < flow.size(); i += 2) {
        errors.push_back(std::hypot(flow[i] - expected[i], flow[i + 1] - expected[i + 1]));
        ASSERT_TRUE(std::isfinite(errors.back())) << "pixel " << i / 2;
      }
      std::ranges::sort(errors);
      EXPECT_LE(errors[std::lround(share * static_cast<double>(errors.size() - 1))], tolerance)
          << first.spec().ToString() << ", window " << options.win_size << ", poly_n "
          << options.poly_n << ", kernels " << static_cast<int>(traits.kernels) << ", units "
          << traits.compute_units;
    }
  }

  Tensor first;
  Tensor second;
  std::optional<Tensor> initial;
};

FlowOptions RandomOptions(Random& random) {
  FlowOptions options{.pyr_scale = random.Real(0.3, 0.9),
                      .levels = random.Between(0, 4),
                      .win_size = random.Pick({5, 8, 13, 15, 24, 41, 42, 63, 101}),
                      .iterations = random.Between(0, 3),
                      .poly_n = random.Between(1, 9),
                      .poly_sigma = random.Pick({0.0, 0.9, 1.5}),
                      .window = random.Pick({FlowWindow::kBox, FlowWindow::kGaussian}),
                      .fast_pyramids = random.OneIn(3),
                      .intensity_scale = random.Pick({1.0, 0.5})};
  if (options.fast_pyramids) options.pyr_scale = 0.5;
  return options;
}

TEST(FarnebackKernels, RandomOptionsMatchTheReference) {
  Random random(1);
  for (int i = 0; i < 30; ++i) {
    const int width = random.Between(20, 270);
    const int height = random.Between(20, 150);
    const FarnebackCase frames(random, width, height, random.OneIn(2));
    frames.Expect(RandomOptions(random), 0.5, 0.001);
  }
}

TEST(FarnebackKernels, OneIterationMatchesAtEveryPixel) {
  Random random(2);
  for (const int width : {1, 2, 7, 9, 111, 112, 113, 127, 129, 227, 331}) {
    for (const int height : {1, 3, 8, 17, 43}) {
      FlowOptions options = RandomOptions(random);
      options.levels = 0;
      options.iterations = 1;
      FarnebackCase(random, width, height, true).Expect(options, 1, 0.002);
    }
  }
}

TEST(FarnebackKernels, TheSmallestAndLargestWindowsFollowThePlainFormula) {
  Random random(3);
  const FarnebackCase frames(random, 150, 37, true);
  for (const FlowWindow window : {FlowWindow::kBox, FlowWindow::kGaussian}) {
    for (const int size : {1, 2, 3, 200, 201}) {
      frames.Expect({.levels = 0, .win_size = size, .iterations = 1, .window = window}, 0.5, 0.001);
    }
  }
}

TEST(FarnebackKernels, EveryLayerIsResampledRightAtEveryPixel) {
  Random random(4);
  const FarnebackCase frames(random, 263, 141, true);
  for (const double scale : {0.25, 0.5, 0.77}) {
    frames.Expect({.pyr_scale = scale, .iterations = 0}, 1, 1e-4);
    frames.Expect({.pyr_scale = scale, .levels = 1, .iterations = 1}, 1, 0.002);
  }
  frames.Expect({.levels = 2, .iterations = 1, .fast_pyramids = true}, 1, 0.002);
}

TEST(FarnebackKernels, BlankFramesGiveExactlyZero) {
  const Tensor blank = MakeTensor(ElementType::kUint16, {70, 90}, std::vector<double>(6300, 60000));
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    const Tensor flow =
        Rig::Shared().Run(engine::FlowPlanner(blank, blank, {}, {.levels = 0}), traits)[0];
    EXPECT_THAT(flow.ToVector<float>(), testing::Each(0.0F));
  }
}

}  // namespace
}  // namespace ocula::test
