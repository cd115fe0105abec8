#include <climits>
#include <limits>

#include "engine/ops/cascade/layers.h"
#include "tests/support/cascades.h"

namespace ocula::test {
namespace {

using engine::cascade::CheckedCascade;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// A window of 10x8, a tree of three nodes, and an upright and a tilted feature that fill it.
CascadeModel Valid() {
  return {{10, 8},
          {{0, {{{{1, 2, 0, 0}, {0, -1, 1, 0}, {-2, -3, 0, 0}}, {1, 2, 3, 4}}}}},
          {{{{{0, 0, 10, 8}, 1}}}, {{{{3, 0, 5, 3}, 1}}, true}}};
}

absl::Status CheckChanged(void (*change)(CascadeModel&)) {
  CascadeModel model = Valid();
  change(model);
  return CheckedCascade::From(model).status();
}

CascadeModel::Tree& TreeOf(CascadeModel& model) { return model.stages[0].trees[0]; }

absl::StatusOr<engine::Plan> TryPlan(const Shape& shape, const DetectOptions& options,
                                     ElementType type = ElementType::kUint8) {
  return engine::MakePlan(
      DetectPlanner(Placeholder(type, shape), Must(CheckedCascade::From(Valid())), options),
      {.compute_units = 100}, {});
}

std::vector<int> BoxWidths(Size least, Size most) {
  std::vector<int> widths;
  for (const auto& layer :
       engine::cascade::ChooseLayers({120, 100}, {10, 8}, {1.25, 0, least, most}).layers)
    widths.push_back(layer.box.width);
  return widths;
}

TEST(CascadeValidation, NamesTheFieldThatIsWrong) {
  EXPECT_TRUE(CheckedCascade::From(Valid()).ok());
  const std::pair<const char*, void (*)(CascadeModel&)> cases[] = {
      {"cascade.window.width is 257", [](auto& m) { m.window.width = 257; }},
      {"cascade.window.height is 2", [](auto& m) { m.window.height = 2; }},
      {"cascade.stages has 0 items", [](auto& m) { m.stages.clear(); }},
      {"cascade.stages has 257 items", [](auto& m) { m.stages.resize(257); }},
      {"stages[0].trees has 0 items", [](auto& m) { m.stages[0].trees.clear(); }},
      {"stages[0].threshold is nan", [](auto& m) { m.stages[0].threshold = kNan; }},
      {"65538 nodes in all", [](auto& m) { m.stages[0].trees.resize(21846, TreeOf(m)); }},
      {"trees[0].nodes has 0 items", [](auto& m) { TreeOf(m).nodes.clear(); }},
      {"leaves has 3 items; it must have 4", [](auto& m) { TreeOf(m).leaves.pop_back(); }},
      {"leaves[2] is inf", [](auto& m) { TreeOf(m).leaves[2] = kInfinity; }},
      {"nodes[1].left is 1", [](auto& m) { TreeOf(m).nodes[1].left = 1; }},
      {"no cycle", [](auto& m) { TreeOf(m).nodes[2].right = 1; }},
      {"nodes[0].right is 3", [](auto& m) { TreeOf(m).nodes[0].right = 3; }},
      {"nodes[0].left is -4", [](auto& m) { TreeOf(m).nodes[0].left = -4; }},
      {"nodes[0].left is -2147483648", [](auto& m) { TreeOf(m).nodes[0].left = INT_MIN; }},
      {"nodes[2].feature is 2", [](auto& m) { TreeOf(m).nodes[2].feature = 2; }},
      {"nodes[2].feature is -1", [](auto& m) { TreeOf(m).nodes[2].feature = -1; }},
      {"nodes[1].threshold is nan", [](auto& m) { TreeOf(m).nodes[1].threshold = kNan; }},
      {"cascade.features has 0 items", [](auto& m) { m.features.clear(); }},
      {"features[1].rectangles has 4", [](auto& m) { m.features[1].rectangles.resize(4); }},
      {"rectangles[0].weight is nan", [](auto& m) { m.features[0].rectangles[0].weight = kNan; }}};
  for (const auto& [text, change] : cases) EXPECT_TRUE(IsInvalid(CheckChanged(change), text));
}

TEST(CascadeValidation, RectanglesStayInsideTheWindow) {
  const auto check = [](int feature, const Rect& area) {
    CascadeModel model = Valid();
    model.features[feature].rectangles[0].area = area;
    return CheckedCascade::From(model).status();
  };
  for (const Rect& area : {Rect{1, 0, 10, 8},
                           {0, 1, 10, 8},
                           {-1, 0, 1, 1},
                           {0, -1, 1, 1},
                           {0, 0, 0, 1},
                           {0, 0, 1, -1},
                           {INT_MAX, 0, 1, 1},
                           {1, 0, INT_MAX, 1}}) {
    EXPECT_TRUE(IsInvalid(check(0, area), "cascade.features[0].rectangles[0]"));
  }
  EXPECT_TRUE(check(1, {5, 0, 5, 3}).ok());
  for (const Rect& area : {Rect{2, 0, 5, 3}, {6, 0, 5, 3}, {3, 1, 5, 3}, {3, -1, 5, 3}})
    EXPECT_TRUE(IsInvalid(check(1, area), "tilted; it must lie inside the window, which is 10x8"));
}

TEST(CascadePlanner, ChecksTheImageAndOptions) {
  const auto check = [](const DetectOptions& options) {
    return TryPlan({50, 50}, options).status();
  };
  EXPECT_TRUE(
      IsInvalid(TryPlan({50, 50}, {}, ElementType::kFloat32).status(), "image.element_type"));
  EXPECT_TRUE(IsInvalid(TryPlan({50, 50, 2}, {}).status(), "channels"));
  EXPECT_TRUE(IsInvalid(TryPlan({0, 50}, {}).status(), "image.shape"));
  EXPECT_TRUE(IsInvalid(check({1}), "options.scale_factor is 1"));
  EXPECT_TRUE(IsInvalid(check({kNan}), "options.scale_factor is nan"));
  EXPECT_TRUE(IsInvalid(check({.min_neighbors = -1}), "options.min_neighbors is -1"));
  EXPECT_TRUE(IsInvalid(check({.min_size = {0, -1}}), "options.min_size.height is -1"));
  EXPECT_TRUE(IsInvalid(check({.max_size = {-1, 0}}), "options.max_size.width is -1"));
  EXPECT_TRUE(IsInvalid(check({.min_size = {9, 9}, .max_size = {9, 8}}), "max_size.height is 8"));
  EXPECT_TRUE(Fails(TryPlan({10000, 10000}, {1.001}).status(), absl::StatusCode::kResourceExhausted,
                    "windows; the limit is"));
}

// The sizes are those that OpenCV 4.14 tries.
TEST(CascadePlanner, LimitsChooseTheSizesOfBox) {
  EXPECT_THAT(BoxWidths({}, {}), ElementsAre(10, 12, 16, 20, 24, 31, 38, 48, 60, 75, 93, 116));
  EXPECT_THAT(BoxWidths({13, 13}, {40, 40}), ElementsAre(20, 24, 31, 38));
  EXPECT_THAT(BoxWidths({}, {20, 12}), ElementsAre(10, 12, 16));
  EXPECT_THAT(BoxWidths({18, 30}, {19, 40}), ElementsAre(24));
  EXPECT_THAT(BoxWidths({500, 500}, {}), ElementsAre(116));
}

TEST(CascadePlanner, WarnsWhenNoSizeFits) {
  EXPECT_THAT(Must(TryPlan({8, 10}, {})).warnings, testing::IsEmpty());
  EXPECT_THAT(Must(TryPlan({8, 9}, {})).warnings, ElementsAre(HasSubstr("smaller than")));
  EXPECT_THAT(Must(TryPlan({50, 50}, {.max_size = {3, 3}})).warnings,
              ElementsAre(HasSubstr("10x8 was tried")));
}

TEST(CascadePlanner, AllScalesShareLaunches) {
  EXPECT_EQ(Must(TryPlan({1080, 1920}, {})).signature, Must(TryPlan({8, 10}, {})).signature);
}

// The tables of all its layers would take 8 GB.
TEST(CascadePlanner, FineScalesOfALargeImageTakeBoundedMemory) {
  EXPECT_LT(Must(TryPlan({3000, 4000}, {1.01})).workspace_bytes, 512 << 20);
}

}  // namespace
}  // namespace ocula::test
