// Planners need no device.
#include <cmath>

#include "engine/ops/farneback/geometry.h"
#include "engine/ops/morphology/element.h"
#include "engine/ops/planners.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::Planner;

constexpr auto kExhausted = absl::StatusCode::kResourceExhausted;
constexpr engine::DeviceTraits kGpu = {.compute_units = 132,
                                       .max_workspace_bytes = int64_t{16} << 30};

absl::Status Check(const Planner& planner, const engine::DeviceTraits& device = kGpu,
                   const engine::Limits& limits = {}) {
  return engine::MakePlan(planner, device, limits).status();
}

engine::Plan PlanOf(const Planner& planner) { return Must(engine::MakePlan(planner, kGpu, {})); }

Planner Flow(const FlowOptions& options, const Shape& shape = {1080, 1920}) {
  return engine::FlowPlanner(Placeholder(kUint8, shape), Placeholder(kUint8, shape), {}, options);
}

Planner Morphology(const MorphologyOptions& options, const Shape& shape = {100, 100}) {
  return engine::MorphologyPlanner(Placeholder(kUint8, shape), options);
}

TEST(FlowPlanner, NamesTheBadOption) {
  const std::vector<std::pair<FlowOptions, std::string>> cases = {
      {{.pyr_scale = 1}, "options.pyr_scale is 1"},
      {{.pyr_scale = NAN}, "options.pyr_scale is nan"},
      {{.pyr_scale = 0.6, .fast_pyramids = true}, "fast_pyramids"},
      {{.levels = -1}, "options.levels is -1"},
      {{.pyr_scale = 0.999, .levels = 1000}, "options.levels is 1000"},
      {{.win_size = 0}, "options.win_size is 0; it must be from 1 to 201"},
      {{.iterations = 101}, "options.iterations"},
      {{.poly_n = 10}, "options.poly_n"},
      {{.poly_sigma = NAN}, "options.poly_sigma"},
      {{.intensity_scale = INFINITY}, "options.intensity_scale"}};
  for (const auto& [options, text] : cases) EXPECT_TRUE(IsInvalid(Check(Flow(options)), text));
}

TEST(FlowPlanner, NamesTheBadFrame) {
  const Tensor frame = Placeholder(kUint8, {4, 6});
  const auto with_second = [&](const Tensor& second) {
    return Check(engine::FlowPlanner(frame, second, {}, {}));
  };
  EXPECT_TRUE(
      IsInvalid(with_second(Placeholder(kUint8, {6, 4})), "first is 6x4 and second is 4x6"));
  EXPECT_TRUE(IsInvalid(with_second(Placeholder(kUint16, {4, 6})), "same type"));
  EXPECT_TRUE(IsInvalid(with_second(Placeholder(kInt32, {4, 6})), "second.element_type is int32"));
  EXPECT_TRUE(IsInvalid(with_second(Placeholder(kUint8, {4, 6, 2})), "1 or 3 or 4"));
  EXPECT_TRUE(IsInvalid(with_second(Placeholder(kUint8, {0, 6})), "second.shape"));
  EXPECT_TRUE(IsInvalid(Check(Flow({}, {1, 65536})), "65535"));
  EXPECT_TRUE(IsInvalid(Check(engine::FlowPlanner(frame, frame, frame, {})),
                        "initial_flow is uint8 [4, 6]"));
}

TEST(FlowPlanner, LayersFollowOpenCvsRule) {
  const auto layers = engine::farneback::PyramidLayers({1920, 1080}, {.levels = 1000});
  ASSERT_EQ(layers.size(), 6);
  EXPECT_EQ(layers[4].size, (Size{120, 68}));  // 67.5 rounds to even.
  EXPECT_EQ(engine::farneback::PyramidLayers({64, 64}, {.levels = 1}).size(), 2);
  EXPECT_EQ(engine::farneback::PyramidLayers({64, 63}, {.levels = 1}).size(), 1);
}

TEST(FlowPlanner, EachIterationIsOneLaunchAndNoMoreMemory) {
  const engine::Plan ten = PlanOf(Flow({}));
  const engine::Plan twenty = PlanOf(Flow({.iterations = 20}));
  EXPECT_EQ(twenty.launches.size() - ten.launches.size(), 6 * 10);
  EXPECT_EQ(twenty.scratch_bytes, ten.scratch_bytes);
  EXPECT_LT(ten.workspace_bytes, 256'000'000);
}

TEST(FlowPlanner, NamesTheBadResultOption) {
  const Tensor frame = Placeholder(kUint8, {40, 60});
  const std::vector<std::pair<FlowResultOptions, std::string>> cases = {
      {{.layout = FlowGrid{0}}, "result.grid is 0"},
      {{.vector_type = kUint8}, "result.vector_type is uint8"},
      {{.layout = FlowPoints{MakeTensor(kFloat32, {2, 2}, {1, 2, 3, NAN})}}, "result.points[1]"},
      {{.layout = FlowPoints{MakeTensor(kFloat32, {2}, {1, 2})}}, "[count, 2]"},
      {{.layout = FlowRegions{{{0, 0, 5, 5}, {60, 0, 5, 5}}}}, "result.regions.rects[1]"},
      {{.layout = FlowRegions{{{9, 9, -5, -5}}}}, "result.regions.rects[0]"},
      {{.layout = FlowRegions{{{INT32_MAX, 0, INT32_MAX, 1}}}}, "result.regions.rects[0]"},
      {{.layout = FlowRegions{.speed_threshold = NAN}}, "speed_threshold"},
      {{.layout = FlowRegions{}, .vector_type = kInt16}, "always float32"},
      {{.cost = true}, "result.cost"}};
  for (const auto& [result, text] : cases)
    EXPECT_TRUE(IsInvalid(Check(engine::FlowPlanner(frame, frame, {}, {}, result)), text));
  EXPECT_TRUE(IsInvalid(
      Check(engine::FlowPlanner(frame, frame, {}, {.iterations = 0}, {.confidence = true})),
      "at least 1"));
}

TEST(BlockFlowPlanner, NamesTheBadOption) {
  const Tensor frame = Placeholder(kUint8, {40, 60});
  const std::vector<std::pair<BlockFlowOptions, std::string>> cases = {
      {{.block = {0, 4}}, "options.block.width is 0"},
      {{.block = {4, 41}}, "first is 60x40; it must be at least options.block"},
      {{.shift = {1, 0}}, "options.shift.height is 0"},
      {{.max_range = {257, 0}}, "options.max_range.width is 257"},
      {{.accept_level = NAN}, "options.accept_level"},
      {{.escape_level = -1}, "options.escape_level"}};
  for (const auto& [options, text] : cases)
    EXPECT_TRUE(IsInvalid(Check(engine::BlockFlowPlanner(frame, frame, {}, options)), text));
  EXPECT_TRUE(IsInvalid(Check(engine::BlockFlowPlanner(frame, frame, frame, {})),
                        "it must be float32 [4, 6, 2]"));
}

TEST(BlockFlowPlanner, OnlyShortSearchesShareAGroup) {
  const Tensor frame = Placeholder(kUint8, {320, 1600});
  const auto groups_for = [&](int range) {
    const auto planner = engine::BlockFlowPlanner(
        frame, frame, {}, {.block = {16, 16}, .shift = {16, 16}, .max_range = {range, range}});
    return Must(engine::MakePlan(planner, {}, {})).launches.back().groups[0];
  };
  EXPECT_EQ(groups_for(16), 2000 / 5);
  EXPECT_EQ(groups_for(128), 2000);
}

TEST(MorphologyPlanner, NamesTheBadOption) {
  const std::vector<std::pair<MorphologyOptions, std::string>> cases = {
      {{.element = Ellipse(0, 3)}, "options.element.shaped.size.width is 0"},
      {{.element = {ShapedElement{}, Point{1, 3}}}, "options.element.anchor.y is 3"},
      {{.element = {MakeTensor(kUint8, {1, 1}, {0})}}, "all zero"},
      {{.element = {MakeTensor(kFloat32, {1, 1}, {1})}}, "options.element.mask is float32"},
      {{.iterations = -1}, "options.iterations"},
      {{.border = Border::kConstant, .border_value = NAN}, "options.border_value"},
      {{.border_value = 5}, "unless options.border is constant"}};
  for (const auto& [options, text] : cases)
    EXPECT_TRUE(IsInvalid(Check(Morphology(options)), text));
}

TEST(MorphologyPlanner, ElementsBecomeRunsAroundTheAnchor) {
  const engine::morphology::Element element = Must(
      engine::morphology::ResolveElement({MakeTensor(kUint8, {2, 4}, {1, 9, 0, 1, 0, 1, 1, 0})}));
  EXPECT_EQ(element.runs,
            (std::vector<engine::morphology::ElementRun>{{-1, -2, 0}, {-1, 1, 2}, {0, -1, 1}}));
  EXPECT_FALSE(element.is_rectangle);
}

TEST(Planners, EnforceLimitsAndDeviceTraits) {
  EXPECT_TRUE(
      Fails(Check(Morphology({}), kGpu, {.max_pixels = 9999}), kExhausted, "max_pixels is 9999"));
  EXPECT_TRUE(Fails(Check(Flow({}), kGpu, {.max_reply_bytes = 1 << 20}), kExhausted, "the reply"));
  EXPECT_TRUE(
      Fails(Check(Flow({}), {.max_workspace_bytes = 1 << 20}), kExhausted, "device memory"));
  const Tensor doubles = Placeholder(kFloat64, {4, 4});
  for (const Planner& planner :
       {engine::MorphologyPlanner(doubles, {}), engine::IntegralPlanner(doubles, {})}) {
    EXPECT_TRUE(Fails(Check(planner, {.has_float64 = false}), absl::StatusCode::kFailedPrecondition,
                      "float64"));
  }
}

}  // namespace
}  // namespace ocula::test
