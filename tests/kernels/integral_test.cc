#include <cmath>

#include "tests/kernels/rig.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

using enum ElementType;

Shape RandomShape(Random& random) {
  return {random.Pick({1, 7, 8, 9, 131}), random.Pick({1, 2, 97, 255, 256, 257, 521}),
          random.Between(1, 4)};
}

Tensor ExpectedTable(const Tensor& image, bool squared, ElementType type) {
  std::vector<double> sums = reference::Integral(image, squared);
  for (double& sum : sums)
    sum = type == kInt32 ? static_cast<int32_t>(static_cast<int64_t>(sum)) : sum;
  return MakeTensor(
      type, {image.spec().rows() + 1, image.spec().columns() + 1, image.spec().channels()}, sums);
}

TEST(IntegralKernels, IntegerImagesAreExactInEveryTableType) {
  Random random(1);
  for (int i = 0; i < 80; ++i) {
    const Shape shape = RandomShape(random);
    const Tensor image = random.Image(random.Pick({kUint8, kUint16, kInt16}), shape);
    const ElementType sum_type = random.Pick({kInt32, kInt64, kFloat32, kFloat64});
    const ElementType squared_type = random.Pick({kInt32, kInt64, kFloat32, kFloat64});
    const auto tables =
        Rig::Shared().Run(engine::IntegralPlanner(image, {.squared = true,
                                                          .sum_type = sum_type,
                                                          .squared_type = squared_type,
                                                          .allow_wraparound = true}));
    EXPECT_TRUE(Same(tables[0], ExpectedTable(image, false, sum_type)));
    EXPECT_TRUE(Same(tables[1], ExpectedTable(image, true, squared_type)));
  }
}

TEST(IntegralKernels, FloatImagesAreWithinTolerance) {
  Random random(2);
  for (int i = 0; i < 24; ++i) {
    const Shape shape = RandomShape(random);
    const Tensor image = random.Image(random.Pick({kFloat32, kFloat64}), shape);
    std::vector<double> magnitudes = image.ToVector<double>();
    for (double& pixel : magnitudes) pixel = std::abs(pixel);
    const ElementType type = random.Pick({kFloat32, kFloat64});
    const auto tables = Rig::Shared().Run(
        engine::IntegralPlanner(image, {.squared = true, .sum_type = type, .squared_type = type}));
    for (const bool squared : {false, true}) {
      const std::vector<double> table = tables[squared ? 1 : 0].ToVector<double>();
      const std::vector<double> expected = reference::Integral(image, squared);
      const std::vector<double> bounds =
          reference::Integral(MakeTensor(kFloat64, shape, magnitudes), squared);
      ASSERT_EQ(table.size(), expected.size());
      for (size_t at = 0; at < table.size(); ++at)
        ASSERT_NEAR(table[at], expected[at], 1e-5 * bounds[at]);
    }
  }
}

TEST(IntegralKernels, IntegerImagesNeedNoFloat64) {
  engine::DeviceTraits traits = Rig::Shared().traits();
  traits.has_float64 = false;
  const Tensor image = Random(3).Image(kUint8, {20, 300, 1});
  const auto tables = Rig::Shared().Run(
      engine::IntegralPlanner(image, {.squared = true, .squared_type = kFloat32}), traits);
  EXPECT_TRUE(Same(tables[0], ExpectedTable(image, false, kInt32)));
  EXPECT_TRUE(Same(tables[1], ExpectedTable(image, true, kFloat32)));
}

}  // namespace
}  // namespace ocula::test
