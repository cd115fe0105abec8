#include "tests/kernels/rig.h"
#include "tests/kernels/scenes.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

using enum ElementType;

Shape FieldShape(const Tensor& frame, const BlockFlowOptions& options) {
  return {
      (frame.spec().rows() - options.block.height + options.shift.height) / options.shift.height,
      (frame.spec().columns() - options.block.width + options.shift.width) / options.shift.width,
      2};
}

void ExpectReference(const Tensor& first, const Tensor& second,
                     const std::optional<Tensor>& initial, const BlockFlowOptions& options) {
  const reference::BlockVectors expected =
      reference::BlockMatching(first, second, initial, options);
  const Shape shape = FieldShape(first, options);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    SCOPED_TRACE(testing::Message()
                 << "block " << options.block.width << "x" << options.block.height << ", range "
                 << options.max_range.width << "x" << options.max_range.height << ", kernels "
                 << static_cast<int>(traits.kernels));
    const auto results = Rig::Shared().Run(
        engine::BlockFlowPlanner(first, second, initial, options, {.cost = true}), traits);
    EXPECT_TRUE(Same(results[0], MakeTensor(kFloat32, shape, expected.flow)));
    EXPECT_TRUE(Same(results[1], MakeTensor(kInt32, {shape[0], shape[1]}, expected.costs)));
  }
}

// Halves, to test the rounding, and sometimes far outside the frame.
std::optional<Tensor> RandomStarts(Random& random, const Shape& shape) {
  if (random.OneIn(2)) return std::nullopt;
  std::vector<double> starts(shape[0] * shape[1] * 2);
  for (double& start : starts) start = random.Between(-9, 9) * (random.OneIn(10) ? 12 : 0.5);
  return MakeTensor(kFloat32, shape, starts);
}

TEST(BlockKernels, TiesAndEarlyAcceptsFollowTheVisitingOrder) {
  Random random(1);
  for (int i = 0; i < 150; ++i) {
    const Shape shape = {random.Between(4, 40), random.Between(4, 40)};
    const int most = random.Pick({1, 3, 20, 255});
    const Tensor first = random.Integers(kUint8, shape, 0, most);
    const Tensor second = random.Integers(kUint8, shape, 0, most);
    const BlockFlowOptions options{.block = {random.Between(1, 4), random.Between(1, 4)},
                                   .shift = {random.Between(1, 5), random.Between(1, 5)},
                                   .max_range = {random.Between(0, 9), random.Between(0, 9)},
                                   .accept_level = random.Pick({0.0, 0.25, 1.0, 2.0, 20.0}),
                                   .escape_level = random.Pick({0.5, 5.0, 128.0})};
    ExpectReference(first, second, RandomStarts(random, FieldShape(first, options)), options);
  }
}

TEST(BlockKernels, BlocksAndRangesOfEverySizeMatch) {
  Random random(2);
  for (int i = 0; i < 40; ++i) {
    const BlockFlowOptions options{
        .block = {random.Pick({5, 8, 16, 19, 32, 33, 128}),
                  random.Pick({1, 7, 16, 18, 32, 33, 128})},
        .shift = {random.Between(7, 23), random.Between(7, 23)},
        .max_range = {random.Pick({0, 5, 16, 256}), random.Pick({0, 3, 16, 40})},
        .accept_level = random.Pick({2.0, 6.0})};
    const int width = options.block.width + random.Pick({0, 16, 45});
    const int height = options.block.height + random.Pick({0, 16, 37});
    const Tensor first = Waves(kUint8, width, height, 0, random);
    const Tensor second = Waves(kUint8, width, height, 3, random);
    ExpectReference(first, second, RandomStarts(random, FieldShape(first, options)), options);
  }
}

TEST(BlockKernels, WildStartsReadNothing) {
  const Tensor frame = Random(3).Image(kUint8, {4, 16});
  const Tensor starts =
      MakeTensor(kFloat32, {1, 4, 2}, {NAN, NAN, INFINITY, 0, 0, -1e30, 3e9, 3e9});
  constexpr double kFar = 1 << 24;
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    EXPECT_TRUE(
        Same(Rig::Shared().Run(engine::BlockFlowPlanner(frame, frame, starts, {{4, 4}, {4, 4}}),
                               traits)[0],
             MakeTensor(kFloat32, {1, 4, 2}, {0, 0, kFar, 0, 0, -kFar, kFar, kFar})));
  }
}

}  // namespace
}  // namespace ocula::test
