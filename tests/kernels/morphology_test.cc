#include <cmath>

#include "tests/kernels/rig.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

void ExpectReference(const Tensor& image, const MorphologyOptions& options) {
  const Tensor expected =
      MakeTensor(image.type(), image.shape(), reference::Morphology(image, options));
  EXPECT_TRUE(Same(Rig::Shared().Run(engine::MorphologyPlanner(image, options))[0], expected))
      << "operation " << static_cast<int>(options.operation) << ", border "
      << static_cast<int>(options.border) << ", mask "
      << std::get<Tensor>(options.element.cells).spec().ToString();
}

MorphologyOptions RandomOptions(Random& random, int width, int height) {
  const int gaps = random.Pick({0, 1, 50, 97});
  std::vector<double> cells(static_cast<size_t>(width) * height);
  for (double& cell : cells) cell = random.Between(0, 99) < gaps ? 0 : random.Between(1, 255);
  cells[random.Between(0, width * height - 1)] = 1;
  MorphologyOptions options{
      .operation = static_cast<MorphologyOperation>(random.Between(1, 7)),
      .element = {MakeTensor(ElementType::kUint8, {height, width}, cells),
                  Point{random.Between(0, width - 1), random.Between(0, height - 1)}},
      .iterations = random.Pick({0, 1, 1, 1, 2}),
      .border = static_cast<Border>(random.Between(1, 5))};
  if (options.border == Border::kConstant) options.border_value = random.Between(0, 255);
  return options;
}

class MorphologyKernels : public testing::TestWithParam<ElementType> {};

TEST_P(MorphologyKernels, SmallElementsMatchAroundTileBoundaries) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 40; ++i) {
    const Shape shape = {random.Pick({1, 15, 17, 31, 32, 33, 67}),
                         random.Pick({1, 31, 63, 64, 65, 131}), random.Between(1, 4)};
    const int width = random.Between(1, 8);
    const MorphologyOptions options = RandomOptions(random, width, random.Between(1, 8));
    ExpectReference(random.Image(GetParam(), shape), options);
  }
}

TEST_P(MorphologyKernels, LargeElementsMatchEvenWhenTheyPassTheImage) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 20; ++i) {
    const Shape shape = {random.Pick({1, 5, 37}), random.Pick({2, 7, 70})};
    const int width = random.Pick({1, 16, 17, 32, 33, 75});
    const MorphologyOptions options = RandomOptions(random, width, random.Pick({1, 17, 33, 45}));
    ExpectReference(random.Image(GetParam(), shape), options);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, MorphologyKernels,
                         testing::Values(ElementType::kUint8, ElementType::kUint16,
                                         ElementType::kInt16, ElementType::kFloat32,
                                         ElementType::kFloat64),
                         [](const auto& type) { return NameOf(type.param); });

TEST(FloatMorphologyKernels, NanAndInfinityFollowTheDefinition) {
  Random random(7);
  for (int i = 0; i < 40; ++i) {
    std::vector<double> pixels(180);
    for (double& pixel : pixels)
      pixel = random.Pick<float>({NAN, NAN, -NAN, INFINITY, -INFINITY, -2, 0, 3});
    const int width = random.Between(1, 3);
    const MorphologyOptions options = RandomOptions(random, width, random.Between(1, 3));
    ExpectReference(
        MakeTensor(random.Pick({ElementType::kFloat32, ElementType::kFloat64}), {9, 20}, pixels),
        options);
  }
}

}  // namespace
}  // namespace ocula::test
