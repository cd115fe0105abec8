#include "tests/reference/image_steps.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/status.h"
#include "engine/ops/grey/grey.h"
#include "engine/ops/image/pointwise.h"
#include "engine/ops/image/resize.h"
#include "engine/ops/image/threshold.h"
#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::DeviceTensor;
using engine::PlanBuilder;
using engine::image::Interpolation;
using engine::image::LocalMethod;
using Values = std::vector<double>;
using Step = std::function<absl::StatusOr<DeviceTensor>(PlanBuilder&, const DeviceTensor&)>;

template <typename Options>
Step With(absl::StatusOr<DeviceTensor> (*plan_step)(PlanBuilder&, const DeviceTensor&,
                                                    const Options&),
          const Options& options) {
  return std::bind(plan_step, std::placeholders::_1, std::placeholders::_2, options);
}

Step Combining(const Tensor& second, engine::image::Arithmetic operation) {
  return [=](PlanBuilder& plan, const DeviceTensor& first) {
    return engine::image::PlanArithmetic(plan, first, plan.Upload(second), operation);
  };
}

Step Threshold(double level, bool invert = false) {
  return [=](PlanBuilder& plan, const DeviceTensor& image) {
    return engine::image::PlanThreshold(plan, image, level, invert);
  };
}

Step Otsu(DeviceTensor engine::image::OtsuResult::* part) {
  return [=](PlanBuilder& plan, const DeviceTensor& image) -> absl::StatusOr<DeviceTensor> {
    OCULA_ASSIGN_OR_RETURN(const engine::image::OtsuResult result,
                           engine::image::PlanOtsu(plan, image, false));
    return result.*part;
  };
}

Step LocalThreshold(const engine::image::LocalThresholdOptions& options) {
  return [=](PlanBuilder& plan, const DeviceTensor& image) -> absl::StatusOr<DeviceTensor> {
    const engine::Step step = Must(engine::image::LocalThresholdStep({"image"}, options));
    const engine::Values operands = {engine::Value(image)};
    if (step.plan) {
      OCULA_ASSIGN_OR_RETURN(const engine::Values results, step.plan(plan, operands));
      return results[0].tensor();
    }
    OCULA_ASSIGN_OR_RETURN(const engine::ScaledValues results,
                           step.plan_scaled(plan, operands, {}));
    return results.values[0].tensor();
  };
}

engine::Planner PlannerOf(const Step& step, const Tensor& image) {
  return [=](PlanBuilder& plan) -> absl::Status {
    OCULA_ASSIGN_OR_RETURN(const DeviceTensor result, step(plan, plan.Upload(image)));
    plan.Download(result);
    return absl::OkStatus();
  };
}

// Every family of kernels must give the same.
Tensor Apply(const Step& step, const Tensor& image) {
  const std::vector<engine::DeviceTraits> variants = Rig::Shared().variants();
  Tensor result = Rig::Shared().Run(PlannerOf(step, image), variants[0])[0].Clone();
  for (const engine::DeviceTraits& traits : std::span(variants).subspan(1))
    EXPECT_TRUE(Same(Rig::Shared().Run(PlannerOf(step, image), traits)[0], result));
  return result;
}

Tensor Line(ElementType type, const Values& values) {
  return MakeTensor(type, {1, std::ssize(values)}, values);
}

double Saturate(double value, ElementType type) {
  if (IsFloat(type)) return value;
  const double span = std::ldexp(1, 8 * SizeOf(type));
  const double least = type == kUint8 || type == kUint16 ? 0 : -span / 2;
  return std::clamp(std::rint(value), least, least + span - 1);
}

// Each element from its index, rounded and saturated.
Tensor Tabulate(ElementType type, const Shape& shape,
                const std::function<double(size_t)>& value_at) {
  Values values(TensorSpec{kUint8, shape}.bytes());
  for (size_t i = 0; i < values.size(); ++i) values[i] = Saturate(value_at(i), type);
  return MakeTensor(type, shape, values);
}

class ImageSteps : public testing::TestWithParam<ElementType> {
 protected:
  // Around the sizes of runs and of both families' tiles.
  Tensor AnyImage(int64_t channels) {
    if (random_.OneIn(8)) return random_.Image(GetParam(), {2, 8195, channels});
    return random_.Image(GetParam(), {random_.Pick({1, 7, 9, 17}),
                                      random_.Pick({1, 3, 4, 5, 8, 13, 255, 257}), channels});
  }
  Tensor AnyImage() { return AnyImage(random_.Between(1, 4)); }

  Random random_{static_cast<unsigned>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, ImageSteps, testing::Values(kUint8, kUint16, kInt16, kFloat32),
                         [](const auto& test) { return NameOf(test.param); });

TEST_P(ImageSteps, GreyWeighsTheChannels) {
  if (GetParam() == kInt16) return;
  for (int i = 0; i < 12; ++i) {
    const int channels = random_.Pick({1, 3, 4});
    const Tensor image = AnyImage(channels);
    const bool is_rgb = random_.OneIn(2);
    const Values got = Apply(
                           [&](PlanBuilder& plan, const DeviceTensor& colour) {
                             return engine::grey::PlanGrey(
                                 plan, colour, is_rgb ? ChannelOrder::kRgb : ChannelOrder::kBgr);
                           },
                           image)
                           .ToVector<double>();
    const Values values = image.ToVector<double>();
    ASSERT_EQ(got.size() * channels, values.size());
    for (size_t at = 0; at < got.size(); ++at) {
      const double* pixel = &values[at * channels];
      const double wanted =
          channels == 1
              ? pixel[0]
              : (3735 * pixel[is_rgb ? 2 : 0] + 19235 * pixel[1] + 9798 * pixel[is_rgb ? 0 : 2]) /
                    32768;
      ASSERT_NEAR(got[at], wanted, IsFloat(GetParam()) ? 0.05 : 0.5) << at;
    }
  }
}

TEST_P(ImageSteps, ConvertScalesRoundsAndSaturates) {
  for (const ElementType type : {kUint8, kUint16, kInt16, kInt32, kFloat32, kFloat64}) {
    for (const double scale : {0.5, -300.0}) {
      const Tensor image = AnyImage();
      const Values values = image.ToVector<double>();
      EXPECT_TRUE(Same(Apply(With(engine::image::PlanConvert, {type, scale, 3}), image),
                       Tabulate(type, image.shape(), [&](size_t i) {
                         const double exact = values[i] * scale + 3;
                         return type == kInt32 || type == kFloat64 ? exact
                                                                   : static_cast<float>(exact);
                       })));
    }
  }
}

TEST(Convert, GivesNanAndInfinityAnInteger) {
  const Values odd = {kNan, kInfinity, -kInfinity, 2.5, 3.5};
  const auto converted = [&](ElementType from, ElementType to) {
    return Apply(With(engine::image::PlanConvert, {to}), Line(from, odd)).ToVector<double>();
  };
  EXPECT_EQ(converted(kFloat32, kInt8), Values({0, 127, -128, 2, 4}));
  EXPECT_EQ(converted(kFloat64, kUint16), Values({0, 65535, 0, 2, 4}));
  EXPECT_EQ(converted(kFloat64, kInt32), Values({0, 2147483647, -2147483648, 2, 4}));
}

TEST(Convert, KeepsSmallIntegersThroughEveryType) {
  const Tensor original = Random(1).Integers(kInt16, {3, 11}, -128, 127);
  Tensor image = original;
  for (const ElementType type : {kInt8, kFloat16, kInt32, kFloat64, kFloat16, kInt16})
    image = Apply(With(engine::image::PlanConvert, {type}), image);
  EXPECT_TRUE(Same(image, original));
}

TEST_P(ImageSteps, CropCopiesTheRegion) {
  for (int i = 0; i < 12; ++i) {
    const Tensor image = AnyImage();
    const auto width = static_cast<int>(image.shape()[1]),
               height = static_cast<int>(image.shape()[0]);
    const Point corner = {random_.Between(0, width - 1), random_.Between(0, height - 1)};
    const Rect region = {corner.x, corner.y, random_.Between(1, width - corner.x),
                         random_.Between(1, height - corner.y)};
    const Values values = image.ToVector<double>();
    const int64_t channels = image.shape()[2], row = region.width * channels;
    EXPECT_TRUE(
        Same(Apply(With(engine::image::PlanCrop, region), image),
             Tabulate(GetParam(), {region.height, region.width, channels}, [&](size_t at) {
               return values[((corner.y + at / row) * width + corner.x) * channels + at % row];
             })));
  }
}

TEST_P(ImageSteps, ArithmeticSaturates) {
  for (int i = 0; i < 12; ++i) {
    const Tensor first = AnyImage(), second = random_.Image(GetParam(), first.shape());
    const Values a = first.ToVector<double>(), b = second.ToVector<double>();
    EXPECT_TRUE(Same(Apply(Combining(second, static_cast<engine::image::Arithmetic>(i % 4)), first),
                     Tabulate(GetParam(), first.shape(), [&](size_t at) {
                       return std::array{a[at] - b[at], std::abs(a[at] - b[at]),
                                         std::min(a[at], b[at]), std::max(a[at], b[at])}[i % 4];
                     })));
  }
}

TEST(Arithmetic, ExtremesSkipNan) {
  for (const auto operation :
       {engine::image::Arithmetic::kMinimum, engine::image::Arithmetic::kMaximum}) {
    EXPECT_TRUE(Same(Apply(Combining(Line(kFloat32, {kNan, 2, kNan}), operation),
                           Line(kFloat32, {1, kNan, kNan})),
                     Line(kFloat32, {1, 2, kNan})));
  }
}

TEST(Magnitude, IsInPixels) {
  Random random(1);
  for (const ElementType type : {kFloat32, kInt16}) {
    const Tensor flow = random.Integers(type, {9, 259, 2}, -900, 900);
    const Values parts = flow.ToVector<double>();
    EXPECT_TRUE(
        Same(Apply(engine::image::PlanMagnitude, flow), Tabulate(kFloat32, {9, 259}, [&](size_t i) {
               return std::hypot(parts[2 * i], parts[2 * i + 1]) / (type == kInt16 ? 32 : 1);
             })));
  }
}

TEST_P(ImageSteps, ResizeFollowsItsDefinition) {
  for (int i = 0; i < 36; ++i) {
    const auto interpolation = static_cast<Interpolation>(1 + i % 3);
    Size size = {random_.Pick({1, 2, 31, 33, 70}), random_.Pick({1, 8, 17})};
    const bool shrinks = interpolation == Interpolation::kArea || random_.OneIn(2);
    const auto source_of = [&](int side) {
      if (!shrinks) return random_.Between(1, side);
      return random_.OneIn(2) ? side * random_.Between(1, 3) : side + random_.Between(0, 90);
    };
    const Tensor image = random_.Image(
        GetParam(), {source_of(size.height), source_of(size.width), random_.Between(1, 4)});
    const Tensor result = Apply(With(engine::image::PlanResize, {size, interpolation}), image);
    ASSERT_EQ(result.spec(), TensorSpec(GetParam(), {size.height, size.width, image.shape()[2]}));
    const std::array definitions = {reference::ResizeNearest, reference::ResizeLinear,
                                    reference::ResizeArea};
    // As in OpenCV, linear positions are float32 and the weights of bytes have 11 bits.
    const std::array tolerances = {0.0, 1.1, 0.52};
    EXPECT_THAT(
        result.ToVector<double>(),
        testing::Pointwise(testing::DoubleNear(tolerances[i % 3] / (IsFloat(GetParam()) ? 50 : 1)),
                           definitions[i % 3](image, size)))
        << image.spec().ToString() << " to " << result.spec().ToString() << " by " << i % 3;
  }
}

// Apply() compares the CPU's strips with the GPU's tiles, which know nothing of strips or batches.
TEST_P(ImageSteps, ResizeIsSeamlessAcrossStrips) {
  const std::pair<Shape, Size> cases[] = {{{9, 3001, 3}, {2111, 5}}, {{3, 700, 3}, {2900, 7}},
                                          {{6, 8403, 1}, {4201, 3}}, {{500, 9, 2}, {5, 61}},
                                          {{70, 30, 4}, {41, 333}},  {{2, 9000, 3}, {3, 1}}};
  for (const auto& [shape, size] : cases) {
    const Tensor image = random_.Image(GetParam(), shape);
    Apply(With(engine::image::PlanResize, {size, Interpolation::kLinear}), image);
    Apply(With(engine::image::PlanResize, {size, Interpolation::kArea}), image);
    Apply(With(engine::image::PlanResize, {0.5, Interpolation::kArea}), image);
    EXPECT_EQ(Apply(With(engine::image::PlanResize, {size, Interpolation::kNearest}), image)
                  .ToVector<double>(),
              reference::ResizeNearest(image, size));
  }
}

TEST(Resize, SkipsNanOfNoWeight) {
  const Tensor image = Tabulate(kFloat32, {3, 6}, [](size_t at) {
    return at == 7 || at == 10 ? static_cast<double>(at) : kNan;
  });
  EXPECT_TRUE(
      Same(Apply(With(engine::image::PlanResize, {Size{2, 1}}), image), Line(kFloat32, {7, 10})));
}

TEST(Resize, AveragesLargeAreasOneAxisAtATime) {
  const Tensor image = Random(1).Image(kUint8, {120, 150, 3});
  for (const Size size : {Size{3, 2}, {4, 1}}) {
    EXPECT_THAT(Apply(With(engine::image::PlanResize, {size, Interpolation::kArea}), image)
                    .ToVector<double>(),
                testing::Pointwise(testing::DoubleNear(0.501), reference::ResizeArea(image, size)));
  }
}

TEST_P(ImageSteps, ThresholdMarksWhatIsAbove) {
  for (int i = 0; i < 8; ++i) {
    const Tensor image = AnyImage();
    const Values values = image.ToVector<double>();
    const bool invert = random_.OneIn(2);
    const double level = values[0] - (IsFloat(GetParam()) ? 0 : random_.Pick({0.0, 1e-9, 0.5}));
    EXPECT_TRUE(Same(Apply(Threshold(level, invert), image),
                     Tabulate(kUint8, image.shape(), [&](size_t at) {
                       return (values[at] > level) != invert ? 255 : 0;
                     })));
  }
}

TEST_P(ImageSteps, OtsuFindsTheBestSplit) {
  for (const Shape& shape : {Shape{1, 2}, {9, 13}, {301, 517}}) {
    Values values =
        random_.Image(IsFloat(GetParam()) ? kUint8 : GetParam(), shape).ToVector<double>();
    // Then a float image's bins hold one whole number each.
    if (IsFloat(GetParam())) values[0] = 0, values[1] = 255;
    double level = reference::OtsuSplit(values);
    if (IsFloat(GetParam())) level = (level + 0.5) * 255 / 256;
    const Tensor image = MakeTensor(GetParam(), shape, values);
    EXPECT_TRUE(Same(Apply(Otsu(&engine::image::OtsuResult::level), image),
                     MakeTensor(kFloat32, {1}, {level})));
    EXPECT_TRUE(
        Same(Apply(Otsu(&engine::image::OtsuResult::mask), image), Apply(Threshold(level), image)));
  }
}

TEST(Otsu, CountsOnlyFiniteValues) {
  const auto mask_of = [](const Values& values) {
    return Apply(Otsu(&engine::image::OtsuResult::mask), Line(kFloat32, values)).ToVector<double>();
  };
  EXPECT_EQ(mask_of({0, 0, 9, kNan, kInfinity, -kInfinity}), Values({0, 0, 255, 0, 255, 0}));
  EXPECT_EQ(mask_of({-3e38, -3e38, 2e38, 3e38}), Values({0, 0, 255, 255}));
  EXPECT_EQ(mask_of({7, 7}), Values({0, 0}));
  EXPECT_EQ(mask_of({kNan}), Values({0}));
}

TEST_P(ImageSteps, LocalThresholdFollowsItsDefinition) {
  for (int i = 0; i < 16; ++i) {
    const int window = std::array{3, 15, 17, 201}[i / 4];
    const Tensor image =
        random_.Image(GetParam(), {random_.Pick({1, 9, 17}), random_.Pick({1, 8, 21, 70})});
    const bool is_sauvola = i % 2 == 1;
    const double offset = random_.Pick({0.0, 2.5, -3.0}), k = 0.3, range = 900;
    engine::image::LocalThresholdOptions options{.window = window, .offset = offset};
    if (is_sauvola) options = {LocalMethod::kSauvola, window, {}, k, range};
    options.invert = i % 4 >= 2;

    const Values values = image.ToVector<double>();
    const auto windows = reference::Windows(image, window, is_sauvola);
    EXPECT_TRUE(Same(Apply(LocalThreshold(options), image),
                     Tabulate(kUint8, image.shape(),
                              [&](size_t at) {
                                const auto [mean, deviation] = windows[at];
                                double level = mean - offset;
                                if (!IsFloat(GetParam()))
                                  level = std::rint(mean) -
                                          (options.invert ? std::floor(offset) : std::ceil(offset));
                                if (is_sauvola) level = mean * (1 + k * (deviation / range - 1));
                                return (values[at] > level) != options.invert ? 255 : 0;
                              })))
        << "case " << i;
  }
}

TEST(LocalThreshold, NanSpoilsOnlyItsWindows) {
  EXPECT_TRUE(Same(Apply(LocalThreshold({.window = 3, .offset = 1}),
                         Line(kFloat32, {5, 5, kNan, 5, 5, 5, kInfinity})),
                   Line(kUint8, {255, 0, 0, 0, 255, 0, 0})));
}

TEST(LocalThreshold, AFlatFloatAreaIsNotAboveItsMean) {
  Random random(1);
  const Tensor image = Tabulate(kFloat32, {200, 200}, [&](size_t at) {
    return at < 20'000 ? std::exp(random.Real(-20, 20)) : 0.1;
  });
  EXPECT_THAT(Apply(LocalThreshold({.window = 3}), image).Slice(101, 99).ToVector<double>(),
              testing::Each(0));
}

TEST(ImageStepErrors, NameTheFieldItsValueAndWhatIsAllowed) {
  const auto error_of = [](const Step& step, ElementType type = kUint8,
                           const Shape& shape = {4, 6}) {
    return MakePlan(PlannerOf(step, Placeholder(type, shape)), {.has_float64 = false}, {}).status();
  };
  const std::pair<Step, std::string> cases[] = {
      {With(engine::image::PlanCrop, {2, 0, 5, 1}), "region.width is 5; it must be from 1 to 4"},
      {With(engine::image::PlanResize, {0.1}), "scale is 0.1, which makes the image 1x0"},
      {Combining(Placeholder(kUint8, {4, 5}), {}), "second is uint8 [4, 5]; it must be like first"},
      {LocalThreshold({.k = 1}), "k is 1; it must be unset unless"}};
  for (const auto& [step, text] : cases) EXPECT_TRUE(IsInvalid(error_of(step), text));
  EXPECT_TRUE(
      IsInvalid(error_of(Otsu(&engine::image::OtsuResult::mask), kUint8, {4, 6, 3}), "must be 1"));
  EXPECT_TRUE(Fails(error_of(With(engine::image::PlanResize, {Size{60'000, 60'000}})),
                    absl::StatusCode::kResourceExhausted, "max_pixels"));
  EXPECT_TRUE(Fails(error_of(LocalThreshold({.window = 99}), kUint8, {1, 9'000'000}),
                    absl::StatusCode::kResourceExhausted, "with the window's border"));
  for (const Step& step : {With(engine::image::PlanConvert, {kFloat64}), LocalThreshold({})})
    EXPECT_TRUE(Fails(error_of(step, kFloat32), absl::StatusCode::kFailedPrecondition, "float64"));
}

}  // namespace
}  // namespace ocula::test
