#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/kernels/rig.h"
#include "tests/reference/reference.h"

namespace ocula::test {
namespace {

using enum ElementType;

void ExpectOnEveryVariant(const Tensor& image, const MorphologyOptions& options,
                          const Tensor& expected) {
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    EXPECT_TRUE(
        Same(Rig::Shared().Run(engine::MorphologyPlanner(image, options), traits)[0], expected))
        << "kernels " << static_cast<int>(traits.kernels) << ", image " << image.spec().ToString()
        << ", operation " << static_cast<int>(options.operation) << ", border "
        << static_cast<int>(options.border) << ", mask "
        << std::get<Tensor>(options.element.cells).spec().ToString();
  }
}

void ExpectReference(const Tensor& image, const MorphologyOptions& options) {
  Shape shape = image.shape();
  if (options.region) {
    shape[0] = options.region->height;
    shape[1] = options.region->width;
  }
  ExpectOnEveryVariant(image, options,
                       MakeTensor(image.type(), shape, reference::Morphology(image, options)));
}

Rect RandomRegion(Random& random, const Shape& shape) {
  const auto width = static_cast<int>(shape[1]);
  const auto height = static_cast<int>(shape[0]);
  const Point corner = {random.Between(0, width - 1), random.Between(0, height - 1)};
  return {corner.x, corner.y, random.Between(1, width - corner.x),
          random.Between(1, height - corner.y)};
}

Tensor MaskOf(Size size, const std::vector<Rect>& boxes) {
  std::vector<double> cells(static_cast<size_t>(size.width) * size.height);
  for (const Rect& box : boxes) {
    for (int y = box.y; y < box.y + box.height; ++y)
      std::fill_n(&cells[y * size.width + box.x], box.width, 1);
  }
  return MakeTensor(kUint8, {size.height, size.width}, cells);
}

// Any operation but hit-miss, with a mask of `size`.
MorphologyOptions RandomOptions(Random& random, const Shape& shape, Size size) {
  const int gaps = random.Pick({0, 0, 1, 10, 50, 97});
  const int area = size.width * size.height;
  std::vector<double> cells(area);
  for (double& cell : cells) cell = random.Between(0, 99) < gaps ? 0 : random.Between(1, 255);
  cells[random.Between(0, area - 1)] = 1;
  MorphologyOptions options{
      .operation = static_cast<MorphologyOperation>(random.Between(1, 7)),
      .element = {MakeTensor(kUint8, {size.height, size.width}, cells),
                  Point{random.Between(0, size.width - 1), random.Between(0, size.height - 1)}},
      .iterations = random.Pick({0, 1, 1, 1, 2}),
      .border = static_cast<Border>(random.Between(1, 5)),
      .isolated = random.OneIn(3)};
  if (options.border == Border::kConstant) options.border_value = random.Between(0, 255);
  if (random.OneIn(2)) options.region = RandomRegion(random, shape);
  return options;
}

// Under a large element, noise has the same extremes everywhere, which would hide a wrong probe.
// This is flat but for `specks` pixels.
Tensor SpeckledImage(Random& random, ElementType type, const Shape& shape, int specks) {
  const std::vector<double> noise = random.Image(type, shape).ToVector<double>();
  std::vector<double> pixels(noise.size(), noise[0]);
  for (int i = 0; i < specks; ++i) {
    const int at = random.Between(0, static_cast<int>(noise.size()) - 1);
    pixels[at] = noise[at];
  }
  return MakeTensor(type, shape, pixels);
}

class MorphologyKernels : public testing::TestWithParam<ElementType> {};

TEST_P(MorphologyKernels, SmallElementsMatchAroundTileBoundaries) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 40; ++i) {
    const Shape shape = {random.Pick({1, 7, 8, 9, 31, 32, 33, 67}),
                         random.Pick({1, 31, 63, 64, 65, 127, 129, 277}), random.Between(1, 4)};
    const MorphologyOptions options =
        RandomOptions(random, shape, {random.Between(1, 9), random.Between(1, 9)});
    ExpectReference(random.Image(GetParam(), shape), options);
  }
}

TEST_P(MorphologyKernels, LargeElementsMatchEvenWhenTheyPassTheImage) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 20; ++i) {
    const Shape shape = {random.Pick({1, 5, 37}), random.Pick({1, 2, 7, 70})};
    const MorphologyOptions options = RandomOptions(
        random, shape, {random.Pick({1, 16, 17, 32, 33, 75}), random.Pick({1, 17, 33, 45})});
    ExpectReference(SpeckledImage(random, GetParam(), shape, 6), options);
  }
}

// On a GPU, these fit in local memory, except for the widest of several channels.
TEST_P(MorphologyKernels, DiamondsMatchAcrossTiles) {
  Random random(static_cast<unsigned>(GetParam()));
  for (const int radius : {4, 9, 17}) {
    const Shape shape = {random.Between(130, 140), random.Between(130, 150), random.Pick({1, 3})};
    const int side = 2 * radius + 1;
    std::vector<Rect> rows(side);
    for (int y = 0; y < side; ++y)
      rows[y] = {std::abs(y - radius), y, side - 2 * std::abs(y - radius), 1};
    MorphologyOptions options = RandomOptions(random, shape, {side, side});
    options.element.cells = MaskOf({side, side}, rows);
    options.iterations = 1;
    options.region.reset();
    ExpectReference(SpeckledImage(random, GetParam(), shape, 60), options);
  }
}

TEST_P(MorphologyKernels, LongElementsMatchAcrossManyTiles) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 8; ++i) {
    Shape shape = {random.Between(1, 3), random.Between(1100, 2300), random.Between(1, 3)};
    Size size = {random.Between(60, 600), random.Between(1, 2)};
    if (i % 2 == 1) {
      std::swap(shape[0], shape[1]);
      std::swap(size.width, size.height);
    }
    const MorphologyOptions options = RandomOptions(random, shape, size);
    ExpectReference(SpeckledImage(random, GetParam(), shape, 40), options);
  }
}

TEST_P(MorphologyKernels, SmallSquaresAndDisksMatchForEveryNumberOfChannels) {
  Random random(static_cast<unsigned>(GetParam()));
  for (int i = 0; i < 32; ++i) {
    const Shape shape = {random.Pick({6, 33, 37}), random.Pick({70, 259}), 1 + i % 4};
    const int side = i % 8 < 4 ? 3 : 5;
    MorphologyOptions options = RandomOptions(random, shape, {side, side});
    const Rect ends = i < 16 ? Rect{0, 0, side, side} : Rect{side / 2, 0, 1, side};
    options.element.cells = MaskOf({side, side}, {ends, {0, 1, side, side - 2}});
    options.iterations = 1;
    ExpectReference(random.Image(GetParam(), shape), options);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, MorphologyKernels,
                         testing::Values(kUint8, kUint16, kInt16, kFloat32, kFloat64),
                         [](const auto& type) { return NameOf(type.param); });

// A rectangle that misses the anchor can lie wholly outside the image.
TEST(RectangleKernels, MatchAwayFromTheAnchor) {
  Random random(9);
  for (int i = 0; i < 40; ++i) {
    const Shape shape = {random.Pick({3, 40}), random.Pick({5, 45}), random.Between(1, 4)};
    const Size size = {random.Between(4, 14), random.Pick({4, 12, 60})};
    const Rect box = RandomRegion(random, {size.height - 1, size.width});
    MorphologyOptions options = RandomOptions(random, shape, size);
    options.element.cells = MaskOf(size, {box});
    ExpectReference(SpeckledImage(random, random.Pick({kUint8, kFloat32}), shape, 30), options);
  }
}

TEST(RectangleKernels, MatchDownANarrowImage) {
  Random random(10);
  for (int i = 0; i < 12; ++i) {
    const Shape shape = {random.Between(1500, 2500), random.Pick({1, 6, 21}), random.Pick({1, 3})};
    const Size size = {random.Between(2, 7), random.Between(5, 9)};
    const MorphologyOptions options = {
        MorphologyOperation::kGradient,
        {MaskOf(size, {{0, 0, size.width, size.height}}), Point{1, 2}},
        1,
        static_cast<Border>(1 + i % 5)};
    ExpectReference(random.Image(random.Pick({kUint8, kFloat32}), shape), options);
  }
}

// Crosses, frames and combs, whose stems take steps of their own.
TEST(StemKernels, MatchWithOrWithoutBars) {
  Random random(11);
  for (int i = 0; i < 30; ++i) {
    const Shape shape = {random.Pick({45, 83}), random.Pick({9, 70}), random.Between(1, 2)};
    const Size size = {random.Between(3, 30), random.Between(50, 70)};
    std::vector<Rect> boxes;
    for (int stems = random.Between(1, 2); stems > 0; --stems) {
      boxes.push_back({random.Between(0, size.width - 2), random.Between(0, 5),
                       random.Between(1, 2), size.height - 5});
    }
    for (int bars = random.Between(0, 2); bars > 0; --bars)
      boxes.push_back({0, random.Between(0, size.height - 2), size.width, random.Between(1, 2)});
    MorphologyOptions options = RandomOptions(random, shape, size);
    options.element.cells = MaskOf(size, boxes);
    ExpectReference(SpeckledImage(random, random.Pick({kUint8, kFloat32}), shape, 30), options);
  }
}

// These are beyond the reference's patience, and some beyond a GPU's local memory. Dilating one
// pixel gives the element, turned round.
TEST(HugeElementKernels, DilateOnePixelIntoThemselves) {
  struct Case {
    ElementType type;
    int channels;
    Size size;
    int gap_spacing;
  };
  for (const auto& [type, channels, size, gap_spacing] :
       std::vector<Case>{{kUint8, 1, {511, 511}, 0},
                         {kUint8, 1, {512, 130}, 701},
                         {kInt16, 3, {2047, 2}, 0},
                         {kUint8, 1, {1, 2047}, 0},
                         {kFloat32, 3, {700, 9}, 0},
                         {kFloat64, 4, {900, 7}, 0}}) {
    const auto [width, height] = size;
    const Shape shape = {height + 2, width + 2, channels};
    const auto last_channel_at = [&shape](int x, int y) {
      return (y * shape[1] + x + 1) * shape[2] - 1;
    };
    std::vector<double> dot(shape[0] * shape[1] * shape[2]);
    std::vector<double> expected = dot;
    dot[last_channel_at(1, 1)] = 9;
    std::vector<double> cells;
    for (int cell = 0; cell < width * height; ++cell) {
      cells.push_back(gap_spacing == 0 || cell % gap_spacing != 0 ? 1 : 0);
      expected[last_channel_at(width - cell % width, height - cell / width)] = 9 * cells.back();
    }
    ExpectOnEveryVariant(
        MakeTensor(type, shape, dot),
        {MorphologyOperation::kDilate,
         {MakeTensor(kUint8, {height, width}, cells), Point{width - 1, height - 1}}},
        MakeTensor(type, shape, expected));
  }
}

TEST(HitMissKernels, MatchWithEitherHalfOrBoth) {
  Random random(8);
  for (int i = 0; i < 60; ++i) {
    const Shape shape = {random.Pick({1, 9, 35}), random.Pick({1, 6, 131})};
    const Size size = {random.Pick({1, 2, 3, 19}), random.Between(1, 4)};
    MorphologyOptions options = RandomOptions(random, shape, size);
    options.operation = MorphologyOperation::kHitMiss;
    const int least = random.Between(-1, 1);
    const int most = random.Between(least, 1);
    std::vector<int8_t> cells(static_cast<size_t>(size.width) * size.height);
    for (int8_t& cell : cells) cell = static_cast<int8_t>(random.Between(least, most));
    if (cells[0] == 0) cells[0] = random.Pick<int8_t>({-1, 1});
    options.element.cells = Must(Tensor::FromVector({size.height, size.width}, cells));
    ExpectReference(random.Image(kUint8, shape), options);
  }
}

TEST(FloatMorphologyKernels, NanAndInfinityFollowTheDefinition) {
  Random random(7);
  const Shape shape = {9, 20};
  for (int i = 0; i < 40; ++i) {
    std::vector<double> pixels(180);
    for (double& pixel : pixels)
      pixel = random.Pick<float>({NAN, NAN, -NAN, INFINITY, -INFINITY, -2, 0, 3});
    const MorphologyOptions options =
        RandomOptions(random, shape, {random.Pick({1, 2, 3, 12}), random.Between(1, 3)});
    ExpectReference(MakeTensor(random.Pick({kFloat32, kFloat64}), shape, pixels), options);
  }
}

TEST(FloatMorphologyKernels, EveryKindOfNanStaysNan) {
  std::vector<float> nans;
  for (const uint32_t bits : {0x7F800001U, 0x7FFFFFFFU, 0xFF800001U, 0xFFFFFFFFU})
    nans.push_back(std::bit_cast<float>(bits));
  for (const auto operation : {MorphologyOperation::kErode, MorphologyOperation::kDilate}) {
    ExpectReference(Must(Tensor::FromVector({1, 4}, nans)),
                    {operation, {MakeTensor(kUint8, {1, 1}, {1}), Point{}}});
  }
}

}  // namespace
}  // namespace ocula::test
