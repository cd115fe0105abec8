#include "tests/reference/integral.h"

#include <climits>
#include <cmath>

#include "engine/ops/integral/integral.h"
#include "engine/ops/planners.h"
#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::DeviceTraits;

// Either side of the sizes of steps, tiles and strips, and long enough for scans in parts.
Shape RandomShape(Random& random) {
  const int channels = random.Between(1, 4);
  if (random.OneIn(6))
    return {random.Pick({1, 2, 17, 35}), random.Between(32700, 34000) / channels, channels};
  if (random.OneIn(6)) return {random.Between(300, 700), random.Pick({1, 2, 15, 16, 31}), channels};
  return {random.Pick({1, 2, 15, 16, 17, 31, 32, 67, 163}),
          random.Pick({1, 2, 7, 23, 24, 47, 48, 63, 64, 95, 97, 191, 192, 193, 521}), channels};
}

// An image of noise and the options that sum `inner` within it, or half the time `inner` alone.
std::pair<Tensor, IntegralOptions> Surround(const Tensor& inner, IntegralOptions options,
                                            Random& random) {
  if (random.OneIn(2)) return {inner, options};
  const TensorSpec& spec = inner.spec();
  const Rect region = {random.Between(0, 5), random.Between(0, 3), static_cast<int>(spec.columns()),
                       static_cast<int>(spec.rows())};
  const Tensor noise =
      random.Image(spec.type, {region.y + region.height + random.Between(0, 2),
                               region.x + region.width + random.Between(0, 9), spec.channels()});
  std::string bytes = noise.ToBytes();
  const int64_t stride = noise.spec().row_bytes();
  inner.CopyTo(&bytes[region.y * stride + region.x * spec.channels() * SizeOf(spec.type)], stride);
  options.region = region;
  return {Must(Tensor::FromBytes(noise.spec(), bytes)), options};
}

// The sum, the squared sum and the tilted sum.
std::vector<std::vector<double>> ReferenceTables(const Tensor& image) {
  return {reference::UprightIntegral(image, false), reference::UprightIntegral(image, true),
          reference::TiltedIntegral(image)};
}

Tensor ExactTable(const Tensor& image, std::vector<double> sums, ElementType type) {
  for (double& sum : sums)
    sum = type == kInt32 ? static_cast<int32_t>(static_cast<int64_t>(sum)) : sum;
  return MakeTensor(
      type, {image.spec().rows() + 1, image.spec().columns() + 1, image.spec().channels()}, sums);
}

void ExpectExactTables(const Tensor& image, ElementType sum_type, ElementType squared_type,
                       const std::vector<DeviceTraits>& variants, Random& random) {
  const auto [outer, options] = Surround(image,
                                         {.squared = true,
                                          .tilted = true,
                                          .sum_type = sum_type,
                                          .squared_type = squared_type,
                                          .allow_wraparound = true},
                                         random);
  const auto expected = ReferenceTables(image);
  for (const DeviceTraits& traits : variants) {
    SCOPED_TRACE(image.spec().ToString());
    const auto tables = Rig::Shared().Run(engine::IntegralPlanner(outer, options), traits);
    EXPECT_TRUE(Same(tables.at(0), ExactTable(image, expected[0], sum_type)));
    EXPECT_TRUE(Same(tables.at(1), ExactTable(image, expected[1], squared_type)));
    EXPECT_TRUE(Same(tables.at(2), ExactTable(image, expected[2], sum_type)));
  }
}

// What is not finite must be the same, with NaN equal to NaN.
testing::AssertionResult IsNear(double actual, double expected, double tolerance) {
  const bool near = std::isfinite(expected)
                        ? std::abs(actual - expected) <= tolerance
                        : actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (near) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << actual << " is not within " << tolerance << " of " << expected;
}

Tensor Magnitudes(const Tensor& image) {
  std::vector<double> pixels = image.ToVector<double>();
  for (double& pixel : pixels) pixel = std::abs(pixel);
  return MakeTensor(kFloat64, image.shape(), pixels);
}

// Sometimes with one pixel that would swamp any sum that it touched.
Tensor FloatImage(const Shape& shape, double centre, double spread, Random& random) {
  std::vector<double> pixels(shape[0] * shape[1] * shape[2]);
  for (double& pixel : pixels) pixel = centre + spread * random.Real(-1, 1);
  if (random.OneIn(2)) {
    pixels[random.Between(0, static_cast<int>(pixels.size() - 1) / 2)] =
        random.Pick<double>({1e18, INFINITY, NAN});
  }
  return MakeTensor(random.Pick({kFloat32, kFloat64}), shape, pixels);
}

TEST(IntegralKernels, IntegerImagesAreExactInEveryTableType) {
  Random random(1);
  for (int i = 0; i < 80; ++i) {
    const Shape shape = RandomShape(random);
    const Tensor image = random.Image(random.Pick({kUint8, kUint16, kInt16}), shape);
    const ElementType sum_type = random.Pick({kInt32, kInt64, kFloat32, kFloat64});
    const ElementType squared_type = random.Pick({kInt32, kInt64, kFloat32, kFloat64});
    ExpectExactTables(image, sum_type, squared_type, Rig::Shared().variants(), random);
  }
}

// Too many tiles across, down, or both for each to add up the edges before it.
TEST(IntegralKernels, LargeTablesAreExact) {
  Random random(6);
  for (const Shape& shape : {Shape{40, 3200, 3}, Shape{6500, 100, 2}, Shape{790, 2360, 4}}) {
    const Tensor image = random.Image(kUint8, shape);
    const Tensor expected = ExactTable(image, reference::UprightIntegral(image, false), kInt32);
    for (DeviceTraits traits : Rig::Shared().variants()) {
      traits.compute_units *= traits.compute_units;
      EXPECT_TRUE(Same(Rig::Shared().Run(engine::IntegralPlanner(image, {}), traits)[0], expected));
    }
  }
}

TEST(IntegralKernels, LargeSumsAreRoundedOnce) {
  const int side = 1500;
  const Tensor image =
      MakeTensor(kUint16, {side, side}, std::vector<double>(size_t{side} * side, 65535));
  for (const DeviceTraits& traits : Rig::Shared().variants()) {
    const auto tables = Rig::Shared().Run(
        engine::IntegralPlanner(image, {.squared = true, .sum_type = kFloat32}), traits);
    const std::vector<float> sums = tables[0].ToVector<float>();
    const std::vector<double> squares = tables[1].ToVector<double>();
    for (int64_t y = side - 9; y <= side; ++y) {
      for (int64_t x = 0; x <= side; ++x) {
        ASSERT_EQ(sums[y * (side + 1) + x], static_cast<float>(x * y * 65535));
        ASSERT_EQ(squares[y * (side + 1) + x], static_cast<double>(x * y * 65535 * 65535));
      }
    }
  }
}

TEST(IntegralKernels, FloatEntriesDependOnlyOnThePixelsThatTheyCover) {
  Random random(2);
  for (int i = 0; i < 30; ++i) {
    const Tensor image = FloatImage(RandomShape(random), 0, 1000, random);
    const ElementType type = random.Pick({kFloat32, kFloat64});
    const auto [outer, options] = Surround(
        image, {.squared = true, .tilted = true, .sum_type = type, .squared_type = type}, random);
    const auto expected = ReferenceTables(image);
    const auto bounds = ReferenceTables(Magnitudes(image));
    for (const DeviceTraits& traits : Rig::Shared().variants()) {
      const auto tables = Rig::Shared().Run(engine::IntegralPlanner(outer, options), traits);
      for (size_t kind = 0; kind < expected.size(); ++kind) {
        const std::vector<double> table = tables.at(kind).ToVector<double>();
        ASSERT_EQ(table.size(), expected[kind].size());
        for (size_t at = 0; at < table.size(); ++at) {
          ASSERT_TRUE(IsNear(table[at], expected[kind][at], 1e-5 * bounds[kind][at]))
              << image.spec().ToString() << ", table " << kind << ", entry " << at;
        }
      }
    }
  }
}

Tensor ListOf(const std::vector<Rect>& rects) {
  std::vector<int> values;
  for (const Rect& rect : rects)
    values.insert(values.end(), {rect.x, rect.y, rect.width, rect.height});
  return Must(Tensor::FromVector({std::ssize(rects), 4}, values));
}

// Each holds a pixel. Some reach outside the image.
std::vector<Rect> RandomRects(const Shape& shape, Random& random) {
  std::vector<Rect> rects = {{-3, -2, INT_MAX, INT_MAX}};
  const int width = static_cast<int>(shape[1]);
  const int height = static_cast<int>(shape[0]);
  for (int i = random.Between(1, 40); i > 0; --i) {
    rects.push_back({random.Between(0, width - 1), random.Between(0, height - 1),
                     random.Between(1, random.Pick({2, width, INT_MAX})),
                     random.Between(1, random.Pick({2, height, INT_MAX}))});
  }
  return rects;
}

void ExpectRightStatistics(const Tensor& image, ElementType type,
                           const std::vector<DeviceTraits>& variants, Random& random) {
  const std::vector<Rect> rects = RandomRects(image.shape(), random);
  const auto [outer, options] =
      Surround(image, {.rectangles = ListOf(rects), .statistics_type = type}, random);
  const auto expected = reference::RectangleStatistics(image, rects);
  const auto bounds = reference::RectangleStatistics(Magnitudes(image), rects);
  const double tolerance = type == kFloat32 ? 1e-6 : 1e-9;
  const bool is_float = IsFloat(image.type());
  const Shape shape = {std::ssize(rects), image.spec().channels()};
  for (const DeviceTraits& traits : variants) {
    const auto results = Rig::Shared().Run(engine::IntegralPlanner(outer, options), traits);
    ASSERT_EQ(results.at(0).spec(), (TensorSpec{is_float ? kFloat64 : kInt64, shape}));
    ASSERT_EQ(results.at(1).spec(), (TensorSpec{type, shape}));
    ASSERT_EQ(results.at(2).spec(), (TensorSpec{type, shape}));
    const std::vector<double> sums = results[0].ToVector<double>();
    const std::vector<double> means = results[1].ToVector<double>();
    const std::vector<double> variances = results[2].ToVector<double>();
    for (size_t i = 0; i < expected.size(); ++i) {
      SCOPED_TRACE(absl::StrCat(image.spec().ToString(), ", result ", i));
      ASSERT_TRUE(IsNear(sums[i], expected[i].sum, is_float ? 1e-9 * bounds[i].sum : 0));
      ASSERT_TRUE(IsNear(means[i], expected[i].mean, tolerance * bounds[i].mean));
      ASSERT_TRUE(IsNear(variances[i], expected[i].variance, tolerance * expected[i].variance));
    }
  }
}

TEST(IntegralKernels, RectanglesOfIntegersKeepTheirVarianceFarFromZero) {
  Random random(3);
  for (int i = 0; i < 30; ++i) {
    const Shape shape = RandomShape(random);
    const Tensor image = random.OneIn(2)
                             ? random.Image(random.Pick({kUint8, kUint16, kInt16}), shape)
                         : random.OneIn(2) ? random.Integers(kUint16, shape, 65534, 65535)
                                           : random.Integers(kInt16, shape, -32768, -32767);
    ExpectRightStatistics(image, random.Pick({kFloat32, kFloat64}), Rig::Shared().variants(),
                          random);
  }
}

TEST(IntegralKernels, RectanglesOfFloatsKeepTheirVarianceFarFromZeroAndBesideOutliers) {
  Random random(4);
  for (int i = 0; i < 40; ++i) {
    const Shape shape = RandomShape(random);
    const double centre = random.Pick({0.0, 1e6, -1e9});
    const Tensor image = FloatImage(shape, centre, random.Pick({0.1, 100.0}), random);
    ExpectRightStatistics(image, random.Pick({kFloat32, kFloat64}), Rig::Shared().variants(),
                          random);
  }
}

TEST(IntegralKernels, EmptyRectanglesOnTheDeviceHaveNoMean) {
  const Tensor rects = ListOf({{5, 0, 1, 1},
                               {1, 1, -1, 2},
                               {INT_MIN, INT_MIN, -1, -1},
                               {INT_MAX, 0, INT_MAX, 1},
                               {1, 1, 2, 2}});
  for (const ElementType type : {kUint8, kFloat32}) {
    const auto results = Rig::Shared().Run([&](engine::PlanBuilder& plan) {
      const Tensor image = MakeTensor(type, {4, 5}, std::vector<double>(20, 3));
      const engine::integral::RectangleStatistics statistics =
          Must(engine::integral::PlanRectangles(plan, plan.Upload(image), plan.Upload(rects), {}));
      plan.Download(statistics.sum);
      plan.Download(statistics.mean);
      plan.Download(statistics.variance);
      return absl::OkStatus();
    });
    EXPECT_THAT(results[0].ToVector<int>(), testing::ElementsAre(0, 0, 0, 0, 12));
    EXPECT_TRUE(Same(results[1], MakeTensor(kFloat64, {5}, {NAN, NAN, NAN, NAN, 3})));
    EXPECT_TRUE(Same(results[2], MakeTensor(kFloat64, {5}, {NAN, NAN, NAN, NAN, 0})));
  }
}

TEST(IntegralKernels, IntegerImagesNeedNoFloat64) {
  DeviceTraits traits = Rig::Shared().traits();
  traits.has_float64 = false;
  Random random(5);
  ExpectExactTables(random.Image(kUint8, {20, 300, 1}), kInt32, kFloat32, {traits}, random);
  ExpectRightStatistics(random.Integers(kUint16, {20, 300, 2}, 65533, 65535), kFloat32, {traits},
                        random);
}

}  // namespace
}  // namespace ocula::test
