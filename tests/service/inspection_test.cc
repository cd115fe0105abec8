#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using testing::ElementsAre;
using InspectionTest = ServiceTest;

TEST_F(InspectionTest, ComponentsAreMeasured) {
  const Tensor mask = MakeTensor(kUint8, {2, 4}, {1, 0, 4, 6, 0, 0, 0, 2});
  const ComponentsResult found =
      Must(client->Components(mask, {.min_area = 2, .labels = true}, mask));
  EXPECT_EQ(found.count, 1);
  EXPECT_THAT(found.stats.ToVector<double>(),
              ElementsAre(2, 2, 0, 2, 2, 3, 8.0 / 3, 1.0 / 3, 4, 2, 6));
  EXPECT_THAT(found.labels.ToVector<int>(), ElementsAre(0, 0, 2, 2, 0, 0, 0, 2));
  EXPECT_TRUE(found.filtered.empty());
}

TEST_F(InspectionTest, ACachedTensorStandsForItsElements) {
  const Tensor mask = Random(1).Integers(kUint8, {300, 400}, 0, 1);
  const Tensor expected = Must(client->Components(mask, {}, mask)).stats;
  const Cached cached(mask);
  Pipeline pipeline =
      Must(Pipeline::FromJson(R"({"steps": [{"components": {"mask": "a", "image": "b"}}]})"));
  pipeline.AddConstant("a", cached);
  pipeline.AddConstant("b", mask);
  pipeline.CacheConstants();
  EXPECT_EQ(std::ssize(pipeline.ColumnsOf("components")), expected.spec().row_elements());
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(Same(Must(client->Components(cached, {}, cached)).stats, expected));
    EXPECT_TRUE(Same(*Must(client->Run(pipeline, {})).Find("components"), expected));
  }
}

TEST_F(InspectionTest, StepsThatLackAModelAreSkipped) {
  const Pipeline pipeline = Must(Pipeline::FromJson(R"({"steps": [
      {"register": {"image": "scan", "other_image": "scan"}},
      {"warp": {"image": "scan", "matrix": "register"}},
      {"components": "warp"}]})"));
  const PipelineResult result =
      Must(client->Run(pipeline, {{"scan", Random(1).Integers(kUint8, {40, 40}, 9, 9)}}));
  EXPECT_THAT(result.outputs, testing::IsEmpty());
  EXPECT_THAT(result.report.skipped, ElementsAre(testing::Key("components"), testing::Key("warp")));
}

}  // namespace
}  // namespace ocula::test
