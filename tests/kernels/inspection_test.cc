#include "tests/reference/inspection.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/ops/components/steps.h"
#include "engine/ops/filter/steps.h"
#include "engine/ops/warp/steps.h"
#include "engine/pipeline/run.h"
#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using enum ElementType;
using enum Border;
using Values = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

// The results by each family of kernels.
std::vector<std::vector<Tensor>> RunEveryWay(const absl::StatusOr<engine::Step>& step) {
  std::vector<std::vector<Tensor>> all;
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    all.emplace_back();
    for (const Tensor& result : Rig::Shared().Run(engine::PlannerOf(step), traits))
      all.back().push_back(result.Clone());
  }
  return all;
}

void ExpectNear(const absl::StatusOr<engine::Step>& step, const Values& expected, double error) {
  for (const std::vector<Tensor>& results : RunEveryWay(step))
    ASSERT_THAT(results[0].ToVector<double>(), Pointwise(DoubleNear(error), expected));
}

// Of float32, for values within ±1000.
double RoundingOfSums(Size window) { return 1000 * 0x1p-24 * (window.width + window.height + 2); }

class Filters : public testing::TestWithParam<ElementType> {
 protected:
  // Around the sizes of tiles and strips, and smaller than windows.
  Tensor AnyImage() {
    const Shape shape = random_.OneIn(6)
                            ? Shape{3, 1100, random_.Between(1, 4)}
                            : Shape{random_.Pick({1, 2, 9, 35, 67}), random_.Pick({1, 3, 17, 65}),
                                    random_.Between(1, 4)};
    return random_.Image(GetParam(), shape);
  }
  Border AnyBorder() { return random_.Pick({kConstant, kReplicate, kReflect, kReflect101}); }

  Random random_{static_cast<unsigned>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Filters, testing::Values(kUint8, kUint16, kInt16, kFloat32),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(Filters, ABoxIsTheMean) {
  for (int i = 0; i < 30; ++i) {
    const Tensor image = AnyImage();
    const Size size = {random_.Pick({1, 2, 3, 10, 15, 33, 141}), random_.Pick({1, 3, 4, 7})};
    const Border border = AnyBorder();
    const auto mean = [](Values& v) {
      return std::reduce(v.begin(), v.end()) / static_cast<double>(v.size());
    };
    SCOPED_TRACE(absl::StrCat(image.spec().ToString(), size.width, "x", size.height));
    ExpectNear(engine::filter::BoxBlurStep({"image", image}, {size, border}),
               reference::OverWindows(image, size, border, mean),
               IsFloat(GetParam()) ? RoundingOfSums(size) : 0.5);
  }
}

TEST_P(Filters, AGaussianWeighsItsWindow) {
  for (int i = 0; i < 16; ++i) {
    const Tensor image = AnyImage();
    const Size size = {random_.Pick({1, 3, 15, 141}), random_.Pick({1, 5, 9})};
    const engine::filter::GaussianBlurOptions options = {size, random_.Real(0.5, 4),
                                                         random_.Real(0.5, 4), AnyBorder()};
    Values weights;
    for (int y = -size.height / 2; y <= size.height / 2; ++y) {
      for (int x = -size.width / 2; x <= size.width / 2; ++x)
        weights.push_back(
            std::exp(-(std::pow(x / options.sigma, 2) + std::pow(y / options.sigma_y, 2)) / 2));
    }
    const double total = std::reduce(weights.begin(), weights.end());
    const auto weigh = [&](Values& v) {
      return std::inner_product(v.begin(), v.end(), weights.begin(), 0.0) / total;
    };
    SCOPED_TRACE(absl::StrCat(image.spec().ToString(), size.width, "x", size.height));
    // Unsigned pixels have OpenCV's weights, with as many bits. So each tap that counts may be out
    // by half a level, and such errors add as noise does.
    const double of_weights = 0.5 + std::sqrt(std::min(size.width, 33) + size.height);
    const double error = IsFloat(GetParam())    ? RoundingOfSums(size)
                         : GetParam() == kInt16 ? 0.52
                                                : of_weights;
    ExpectNear(engine::filter::GaussianBlurStep({"image", image}, options),
               reference::OverWindows(image, size, options.border, weigh), error);
  }
}

TEST_P(Filters, AMedianIsTheMiddleValue) {
  const auto middle = [](Values& v) {
    std::ranges::sort(v);
    return v[v.size() / 2];
  };
  // Each type and size up to 7 is a program of its own.
  const std::vector<int> sizes = GetParam() == kUint8   ? std::vector{1, 3, 5, 7, 9, 21}
                                 : GetParam() == kInt16 ? std::vector{5}
                                                        : std::vector{3};
  for (const int size : sizes) {
    for (int i = 0; i < 5; ++i) {
      const Tensor image = AnyImage();
      const Border border = AnyBorder();
      SCOPED_TRACE(absl::StrCat(image.spec().ToString(), size));
      ExpectNear(engine::filter::MedianBlurStep({"image", image}, {size, border}),
                 reference::OverWindows(image, {size, size}, border, middle), 0);
    }
  }
}

TEST_P(Filters, WarpsAndMapsSampleBilinearly) {
  for (int i = 0; i < 12; ++i) {
    const Tensor image = random_.Integers(GetParam(), AnyImage().shape(), 0, 255);
    const Size size = {random_.Pick({1, 9, 70, 300}), random_.Pick({1, 37})};
    const Border border = AnyBorder();
    Values m = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const Values spreads = {0.5, 0.5, 9, 0.1, 0.5, 9, i % 2 * 1e-3, i % 2 * 1e-3, 0};
    for (int k = 0; k < 9; ++k) m[k] = static_cast<float>(m[k] + spreads[k] * random_.Real(-1, 1));
    const reference::Bordered source(image, border, 7);
    Values expected, map;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const double w = m[6] * x + m[7] * y + m[8], u = (m[0] * x + m[1] * y + m[2]) / w,
                     v = (m[3] * x + m[4] * y + m[5]) / w;
        map.insert(map.end(), {u, v});
        for (int c = 0; c < image.spec().channels(); ++c)
          expected.push_back(source.Bilinear(u, v, c));
      }
    }
    m.resize(i % 2 == 0 ? 6 : 9);
    SCOPED_TRACE(image.spec().ToString());
    const double error = IsFloat(GetParam()) ? 0.05 : 0.55;
    ExpectNear(engine::warp::WarpStep(
                   {"image", image}, {"matrix", MakeTensor(kFloat32, {std::ssize(m) / 3, 3}, m)},
                   {.size = size, .inverse = true, .border = border, .border_value = {7}}),
               expected, error);
    ExpectNear(
        engine::warp::RemapStep({"image", image},
                                {"map", MakeTensor(kFloat32, {size.height, size.width, 2}, map)},
                                {}, {.border = border, .border_value = {7}}),
        expected, error);
  }
}

TEST(Warp, PlacesThatAreNotFiniteLieOutside) {
  const Tensor map = MakeTensor(kFloat32, {1, 4, 2}, {0, 0, kNan, 0, 0, kInfinity, -1e30, 1e30});
  for (const std::vector<Tensor>& results : RunEveryWay(
           engine::warp::RemapStep({"image", MakeTensor(kUint8, {2, 2}, {1, 2, 3, 4})},
                                   {"map", map}, {}, {.border_value = {9}, .coverage = true}))) {
    EXPECT_THAT(results[0].ToVector<int>(), testing::ElementsAre(1, 9, 9, 9));
    EXPECT_THAT(results[1].ToVector<int>(), testing::ElementsAre(255, 0, 0, 0));
  }
}

Tensor Mask(int width, int height, const std::function<bool(int x, int y)>& is_set) {
  Values values;
  for (int i = 0; i < width * height; ++i)
    values.push_back(is_set(i % width, i / width) ? 1 + i % 255 : 0);
  return MakeTensor(kUint8, {height, width}, values);
}

void ExpectRow(Values actual, Values expected) {
  constexpr int kAngle = 8;
  // A round shape's angle means nothing, and -90 is 90.
  const double turn = (actual[kAngle] - expected[kAngle]) * std::numbers::pi / 180;
  EXPECT_LT(std::abs(std::sin(turn)) * (expected[kAngle + 1] - expected[kAngle + 2]), 1e-2);
  actual[kAngle] = expected[kAngle];
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = i < kAngle ? 1e-9 : 2e-3 * (1 + std::abs(expected[i]));
    ASSERT_NEAR(actual[i], expected[i], error) << "column " << i << " of label " << expected[0];
  }
}

void ExpectComponents(const Tensor& mask, ComponentOptions options, ElementType type) {
  SCOPED_TRACE(absl::StrCat(mask.spec().ToString(), " ", options.connectivity));
  options.moments = options.labels = options.filtered = true;
  const Tensor image = Random(1).Image(type, mask.shape());
  std::vector<int> labels = reference::Labels(mask, options.connectivity);
  std::vector<Values> rows = reference::ComponentRows(labels, image);
  const auto is_left_out = [&](const Values& row) {
    if (row.empty() || row[0] == 0) return !options.background;
    const bool touches = row[1] == 0 || row[2] == 0 ||
                         row[1] + row[3] == static_cast<double>(mask.spec().columns()) ||
                         row[2] + row[4] == static_cast<double>(mask.spec().rows());
    return row[5] < options.min_area || row[5] > options.max_area.value_or(1 << 30) ||
           (options.clear_border && touches);
  };
  std::vector<int> filtered;
  for (int& label : labels) {
    if (is_left_out(rows[label])) label = 0;
    filtered.push_back(label == 0 ? 0 : 255);
  }
  std::erase_if(rows, is_left_out);
  const auto all =
      RunEveryWay(engine::components::ComponentsStep({"mask", mask}, {"image", image}, options));
  const std::vector<Tensor>& results = all[0];
  ASSERT_EQ(results[results.size() - 3].ToVector<int>(), labels);
  EXPECT_EQ(results[results.size() - 2].ToVector<int>(), filtered);
  ASSERT_EQ(results.back().ToVector<int>()[0], std::ssize(rows));
  for (int i = 0; i < std::ssize(rows) && !testing::Test::HasFailure(); ++i)
    ExpectRow(results[0].Slice(i, 1).ToVector<double>(), rows[i]);
  for (const std::vector<Tensor>& others : all) {
    for (size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(Same(others[i], results[i]));
  }
}

TEST(Components, OfNoiseAtAnyDensity) {
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    const double density = random.Pick({0.0, 0.05, 0.3, 0.45, 0.6, 0.9, 1.0});
    const Tensor mask =
        Mask(random.Pick({1, 2, 31, 63, 64, 65, 130, 600}), random.Pick({1, 2, 3, 33, 70}),
             [&](int, int) { return random.Real(0, 1) < density; });
    ComponentOptions options = {.connectivity = random.Pick({4, 8}),
                                .min_area = random.Pick({0, 0, 3}),
                                .clear_border = random.OneIn(3),
                                .background = density < 0.5 && mask.spec().bytes() > 30};
    if (random.OneIn(3)) options.max_area = 9;
    ExpectComponents(mask, options, random.Pick({kUint8, kUint16, kInt16, kFloat32}));
  }
}

TEST(Components, OfHardShapes) {
  constexpr int kSide = 301;
  const auto spiral = [](int x, int y) {
    const int ring = std::min({x, y, kSide - 1 - x, kSide - 1 - y});
    return (ring % 2 == 0) != (x == ring && y == ring + 1);
  };
  const std::vector<std::function<bool(int, int)>> shapes = {
      spiral, [](int x, int y) { return (x + y) % 2 == 0; },
      [](int x, int y) { return x % 2 == 0 && y % 2 == 1; },
      [](int x, int y) { return x % 2 == 0 || y == kSide - 1; },
      [](int x, int y) { return (x + y) % 5 == 0; }};
  for (const auto& shape : shapes) {
    for (const int connectivity : {4, 8})
      ExpectComponents(Mask(kSide, kSide, shape), {.connectivity = connectivity}, kUint8);
  }
}

}  // namespace
}  // namespace ocula::test
