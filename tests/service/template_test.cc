#include "tests/service/service_test.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using testing::ElementsAre;
using TemplateTest = ServiceTest;

TEST_F(TemplateTest, ReturnsTheMapOrItsPeaks) {
  const Tensor image = MakeTensor(kUint8, {1, 7}, {5, 1, 0, 9, 2, 0, 1});
  const Tensor pattern = MakeTensor(kUint8, {1, 2}, {1, 0});
  TemplateOptions options{TemplateMethod::kSqdiff};
  const TemplateResult map = Must(client->MatchTemplate(image, pattern, options));
  EXPECT_TRUE(Same(map.scores, MakeTensor(kFloat32, {1, 6}, {17, 0, 82, 68, 1, 2})));
  EXPECT_TRUE(map.boxes.empty());
  EXPECT_THAT(Must(client->MatchTemplate(image, pattern, options, pattern)).scores.ToVector<int>(),
              ElementsAre(16, 0, 1, 64, 1, 1));

  options.peaks = {.max_count = 5, .threshold = 10, .radius = Size{1, 0}};
  const TemplateResult peaks = Must(client->MatchTemplate(image, pattern, options));
  EXPECT_TRUE(Same(peaks.boxes, MakeTensor(kInt32, {2, 4}, {1, 0, 2, 1, 4, 0, 2, 1})));
  EXPECT_THAT(peaks.scores.ToVector<int>(), ElementsAre(0, 1));
  EXPECT_THAT(peaks.positions.ToVector<float>(),
              testing::Pointwise(testing::FloatNear(1e-3F), {0.672F, 0.0F, 4.485F, 0.0F}));
  EXPECT_TRUE(IsInvalid(client->MatchTemplate(pattern, image).status(), "must fit inside image"));
}

TEST_F(TemplateTest, AlphaIsTheMask) {
  const Tensor image = MakeTensor(kUint8, {1, 3, 4}, {1, 1, 1, 9, 5, 5, 5, 9, 7, 7, 7, 9});
  const Tensor pattern = MakeTensor(kUint8, {1, 2, 4}, {5, 5, 5, 255, 1, 1, 1, 0});
  EXPECT_THAT(
      Must(client->MatchTemplate(image, pattern, {TemplateMethod::kSqdiff})).scores.ToVector<int>(),
      ElementsAre(48, 0));
}

}  // namespace
}  // namespace ocula::test
