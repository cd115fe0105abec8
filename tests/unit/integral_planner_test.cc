#include <climits>

#include "engine/ops/planners.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::DeviceKind;
using engine::DeviceTraits;

absl::StatusOr<engine::Plan> TryPlan(ElementType type, const Shape& shape,
                                     const IntegralOptions& options, DeviceTraits device = {}) {
  device.max_workspace_bytes = int64_t{1} << 38;
  const engine::Limits limits = {.max_pixels = engine::Limits::kHighestCount,
                                 .max_reply_bytes = device.max_workspace_bytes};
  return engine::MakePlan(engine::IntegralPlanner(Placeholder(type, shape), options), device,
                          limits);
}

absl::Status Check(ElementType type, const IntegralOptions& options,
                   const DeviceTraits& device = {}) {
  return TryPlan(type, {182, 182}, options, device).status();
}

Tensor OneRectangle(double x, double y, double width, double height) {
  return MakeTensor(kInt32, {1, 4}, {x, y, width, height});
}

TEST(IntegralPlanner, TheDefaultTypeNeverOverflows) {
  const auto type_for = [](int side, const IntegralOptions& options) {
    return Must(TryPlan(kUint8, {side, side}, options)).downloads.back().tensor.spec.type;
  };
  EXPECT_EQ(type_for(2901, {}), kInt32);
  EXPECT_EQ(type_for(2902, {}), kInt64);
  EXPECT_EQ(type_for(2902, {.tilted = true}), kInt64);
  EXPECT_EQ(type_for(2902, {.region = Rect{1, 1, 2901, 2901}}), kInt32);
}

TEST(IntegralPlanner, NamesTheBadOption) {
  EXPECT_TRUE(IsInvalid(Check(kUint8, {.sum = false}), "at least one table"));
  EXPECT_TRUE(IsInvalid(Check(kUint8, {.sum_type = kUint16}), "options.sum_type is uint16"));
  EXPECT_TRUE(
      IsInvalid(Check(kUint8, {.squared = true, .squared_type = kInt32}), "could overflow"));
  EXPECT_TRUE(IsInvalid(Check(kUint16, {.sum = false, .tilted = true, .sum_type = kInt32}),
                        "could overflow"));
  EXPECT_TRUE(IsInvalid(Check(kFloat32, {.sum_type = kInt64}), "float32 or float64"));
  for (const Rect& region :
       {Rect{-1, 0, 2, 2}, Rect{0, 0, 2, 0}, Rect{0, 181, 2, 2}, Rect{INT_MAX, 0, INT_MAX, 1}}) {
    EXPECT_TRUE(IsInvalid(Check(kUint8, {.region = region}), "options.region."));
  }
}

TEST(IntegralPlanner, NamesTheBadRectangle) {
  for (const Tensor& list : {Placeholder(kInt32, {4}), Placeholder(kInt32, {1, 3}),
                             Placeholder(kInt32, {10'000'001, 4})}) {
    EXPECT_TRUE(IsInvalid(Check(kUint8, {.rectangles = list}), "must be int32 [count, 4]"));
  }
  for (const Tensor& list : {OneRectangle(0, 0, 0, 1), OneRectangle(-5, 0, 5, 1),
                             OneRectangle(0, 9, 1, 1), OneRectangle(INT_MIN, 0, INT_MIN, 1)}) {
    EXPECT_TRUE(IsInvalid(Check(kUint8, {.region = Rect{20, 20, 7, 9}, .rectangles = list}),
                          "a pixel of the 7x9"));
  }
  EXPECT_TRUE(IsInvalid(Check(kUint8, {.rectangles = MakeTensor(kFloat32, {1, 4}, {0, 0, 1.5, 1})}),
                        "rectangles[0] holds 1.5"));
  const Tensor good = OneRectangle(0, 0, 1, 1);
  EXPECT_TRUE(
      IsInvalid(Check(kUint8, {.squared = true, .rectangles = good}), "options.squared is set"));
  EXPECT_TRUE(IsInvalid(Check(kUint8, {.rectangles = good, .statistics_type = kInt64}),
                        "options.statistics_type is int64"));
}

TEST(IntegralPlanner, SaysWhatNeedsFloat64) {
  const auto needs = [](ElementType type, const IntegralOptions& options, const std::string& text) {
    return Fails(Check(type, options, {.has_float64 = false}),
                 absl::StatusCode::kFailedPrecondition, text);
  };
  EXPECT_TRUE(needs(kFloat32, {.sum_type = kFloat32}, "a float image"));
  EXPECT_TRUE(needs(kUint8, {.squared = true}, "options.squared_type"));
  EXPECT_TRUE(needs(kUint8, {.rectangles = OneRectangle(0, 0, 1, 1)}, "options.statistics_type"));
}

TEST(IntegralPlanner, AnyShapesShareBatchesAndNeedLittleScratch) {
  constexpr int64_t kPixels = engine::Limits::kHighestCount;
  for (const DeviceKind kernels : {DeviceKind::kGpu, DeviceKind::kCpu}) {
    for (const IntegralOptions& options :
         {IntegralOptions{.squared = true, .tilted = true},
          IntegralOptions{.rectangles = OneRectangle(0, 0, 1, 1)}}) {
      const DeviceTraits device = {.kernels = kernels, .compute_units = 128};
      const engine::Plan least = Must(TryPlan(kFloat32, {1, 1}, options, device));
      for (const Shape& shape :
           {Shape{1, kPixels, 4}, Shape{kPixels, 1, 4}, Shape{kPixels >> 14, 1 << 14, 4}}) {
        const engine::Plan plan = Must(TryPlan(kFloat64, shape, options, device));
        EXPECT_EQ(plan.signature, least.signature);
        // A strip keeps up to three sums for each element of a row, or two for each of a column.
        const bool is_thin = shape[0] == 1 || shape[1] == 1;
        EXPECT_LT(plan.scratch_bytes, (is_thin ? 4 : 1) * plan.uploads[0].tensor.spec().bytes())
            << shape[0];
      }
    }
  }
}

}  // namespace
}  // namespace ocula::test
