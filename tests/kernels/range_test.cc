#include "engine/ops/image/range.h"

#include <cmath>
#include <limits>

#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::PlanBuilder;
using engine::image::ScalePurpose;
using testing::ElementsAre;
using Values = std::vector<double>;

constexpr double kFloatMax = std::numeric_limits<float>::max();

// Every family of kernels must give the same.
Values ResultOf(const engine::Planner& planner) {
  const Values first = Rig::Shared().Run(planner)[0].ToVector<double>();
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    EXPECT_THAT(Rig::Shared().Run(planner, traits)[0].ToVector<double>(),
                testing::Pointwise(testing::NanSensitiveDoubleEq(), first));
  }
  return first;
}

// The value, black, and whether they are settled.
Values ScaleOf(ScalePurpose purpose, const Tensor& image,
               const std::optional<Scale>& earlier = {}) {
  return ResultOf([&](PlanBuilder& plan) {
    const engine::DeviceTensor range = engine::image::PlanRanges(plan, {plan.Upload(image)})[0];
    plan.Download(PlanScale(plan, purpose, image.type(), range, range, earlier));
    return absl::OkStatus();
  });
}

Tensor RowOf(ElementType type, const Values& values) {
  return MakeTensor(type, {1, std::ssize(values)}, values);
}

TEST(Ranges, TheExtremesAreFoundWhereverTheyLie) {
  Random random(1);
  for (int i = 0; i < 20; ++i) {
    const ElementType type = random.Pick({kInt16, kFloat32});
    const Shape shape = {random.Pick({1, 9, 300}), random.Pick({2, 7, 8, 33, 517})};
    Values values = random.Integers(type, shape, -100, 100).ToVector<double>();
    const int count = static_cast<int>(values.size());
    const int least = random.Pick({0, count - 1, random.Between(0, count - 1)});
    values[least] = -200;
    values[(least + random.Between(1, count - 1)) % count] = 300;
    EXPECT_THAT(ScaleOf(ScalePurpose::kSauvola, MakeTensor(type, shape, values)),
                ElementsAre(250, -200, 1));
  }
}

TEST(Ranges, ChooseFlowsScale) {
  const std::tuple<ElementType, Values, double> cases[] = {
      {kUint8, {0, 1}, 255},           {kUint8, {0, 2}, 1},
      {kUint16, {0, 1}, 255},          {kUint16, {9, 4095}, 1},
      {kFloat32, {0, 1}, 255},         {kFloat32, {-0.1, 1.1}, 255},
      {kFloat32, {-1, 1}, 127.5},      {kFloat32, {0, 255}, 1},
      {kFloat32, {-2, 2.6}, 64},       {kFloat32, {0, 1e-3}, 0x1p18},
      {kFloat32, {0, 1e12}, 0x1p-29},  {kFloat32, {-9999, 0.25, 1}, 255},
      {kFloat32, {0.1, 1, 1e30}, 255}, {kFloat32, {0, 1, std::nan("")}, 255}};
  for (const auto& [type, values, scale] : cases) {
    EXPECT_THAT(ScaleOf(ScalePurpose::kFlow, RowOf(type, values)), ElementsAre(scale, 0, 1))
        << testing::PrintToString(values);
  }
}

TEST(Ranges, ChooseSauvolasRangeAndBlack) {
  const std::tuple<ElementType, Values, double, double> cases[] = {
      {kUint16, {3, 200}, 127.5, 0},   {kUint16, {3, 4000}, 2047.5, 0},
      {kUint16, {3, 5e4}, 32767.5, 0}, {kInt16, {-900, 1100}, 1000, -900},
      {kFloat32, {0.25, 0.75}, 1, 0},  {kFloat32, {-0.75, 0.75}, 1, -1},
      {kFloat32, {-3, 260}, 127.5, 0}, {kFloat32, {0, 10}, 5, 0}};
  for (const auto& [type, values, range, black] : cases) {
    EXPECT_THAT(ScaleOf(ScalePurpose::kSauvola, RowOf(type, values)), ElementsAre(range, black, 1))
        << testing::PrintToString(values);
  }
}

TEST(Ranges, AnEarlierScaleStaysUntilItIsOutgrown) {
  const auto after = [](double earlier, const Values& values) {
    return ScaleOf(ScalePurpose::kFlow, RowOf(kFloat32, values), Scale{.value = earlier})[0];
  };
  EXPECT_EQ(after(1, {0, 1}), 1);
  EXPECT_EQ(after(255, {0, 3}), 255);
  EXPECT_EQ(after(255, {4, 4}), 255);
  EXPECT_EQ(after(255, {0, 200}), 1);
  EXPECT_EQ(after(0x1p18, {0, 1}), 255);
  EXPECT_EQ(ScaleOf(ScalePurpose::kFlow, RowOf(kFloat32, {4, 4}))[2], 0);
}

TEST(NoData, IsOnlyWhatLiesFarFromTheRest) {
  const auto kept = [](const Values& values) {
    Values cleaned = ResultOf([&](PlanBuilder& plan) {
      plan.Download(
          engine::image::PlanWithoutNoData(plan, {plan.Upload(RowOf(kFloat32, values))})[0]);
      return absl::OkStatus();
    });
    std::erase_if(cleaned, [](double value) { return std::isnan(value); });
    return cleaned;
  };
  EXPECT_THAT(kept({0, 3, -kFloatMax, 255, 1e20}), ElementsAre(0, 3, 255));
  EXPECT_THAT(kept({-9999, -20, 3000}), ElementsAre(-20, 3000));
  for (const Values& data : {Values{0, 0x1p60},
                             {0x1p-60, 1, 65535},
                             {-9999, -600, 3000},
                             {-9999, 20, 30000},
                             {1, 0x1p15, 0x1p30, 0x1p45}})
    EXPECT_EQ(kept(data), data);
}

}  // namespace
}  // namespace ocula::test
