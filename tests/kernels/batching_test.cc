// A result is the same, byte for byte, whatever its batch or slicing.
#include "tests/kernels/rig.h"
#include "tests/kernels/scenes.h"
#include "tests/support/cascades.h"

namespace ocula::test {
namespace {

using enum ElementType;

void ExpectBatchingChangesNothing(const std::function<engine::Planner(Random&)>& make) {
  static Rig* const sliced = new Rig({.max_launch_items = 700});
  const engine::Pacing pacing{absl::Microseconds(1), [] { return true; }};
  Random random(1);
  std::vector<engine::Planner> planners(6);
  for (engine::Planner& planner : planners) planner = make(random);
  for (const engine::DeviceTraits& traits : Rig::Shared().variants()) {
    const auto batched = Rig::Shared().RunBatch(planners, traits);
    const auto batched_in_slices = sliced->RunBatch(planners, traits, &pacing);
    for (size_t job = 0; job < planners.size(); ++job) {
      const std::vector<Tensor> alone = Rig::Shared().Run(planners[job], traits);
      ASSERT_FALSE(alone.empty());
      for (size_t i = 0; i < alone.size(); ++i) {
        EXPECT_TRUE(alone[i].ToBytes() == batched[job].tensors.at(i).ToBytes()) << "job " << job;
        EXPECT_TRUE(alone[i].ToBytes() == batched_in_slices[job].tensors.at(i).ToBytes())
            << "job " << job;
      }
    }
  }
}

TEST(Batching, FlowsOfDifferentSizesAndWindows) {
  ExpectBatchingChangesNothing([](Random& random) {
    const int width = random.Between(128, 200);
    const int height = random.Between(70, 100);
    const Tensor first = Waves(kUint8, width, height, 0, random);
    const Tensor second = Waves(kUint8, width, height, 1, random);
    return engine::FlowPlanner(first, second, {},
                               {.levels = 1, .win_size = random.Between(5, 21), .iterations = 2});
  });
}

TEST(Batching, BlockFlowsOfDifferentBlocksAndRegions) {
  ExpectBatchingChangesNothing([](Random& random) {
    const Shape shape = {random.Between(40, 90), random.Between(40, 150)};
    const Tensor first = random.Image(kUint8, shape);
    const Tensor second = random.Image(kUint8, shape);
    const FlowRegions regions{std::vector<Rect>(random.Between(1, 3), {5, 3, 100, 60})};
    return engine::BlockFlowPlanner(first, second, {}, {{random.Between(3, 20), 7}, {1, 1}, {2, 3}},
                                    {.layout = regions, .cost = true});
  });
}

TEST(Batching, MorphologyOfDifferentSizesAndElements) {
  // Elements share launches if they take the same kernels.
  for (const auto shape : {Ellipse, Rectangle}) {
    ExpectBatchingChangesNothing([shape](Random& random) {
      const Tensor image = random.Image(
          kUint8, {random.Between(9, 90), random.Between(9, 150), random.Between(1, 4)});
      return engine::MorphologyPlanner(
          image, {random.Pick({MorphologyOperation::kOpen, MorphologyOperation::kGradient}),
                  shape(random.Between(14, 17), 7)});
    });
  }
}

TEST(Batching, IntegralsOfDifferentSizesAndTypes) {
  ExpectBatchingChangesNothing([](Random& random) {
    const ElementType type = random.Pick({kFloat32, kFloat64});
    const Shape shape = {random.Pick({1, 90, 900}), random.Pick({1, 40, 230}),
                         random.Between(1, 4)};
    return engine::IntegralPlanner(random.Image(type, shape), {.squared = true, .tilted = true});
  });
}

TEST(Batching, DetectionsOfDifferentSizesAndCascades) {
  ExpectBatchingChangesNothing([](Random& random) {
    const Size window = {random.Between(4, 20), random.Between(4, 20)};
    const CascadeModel model = RandomCascade(random, {window, 4, 9, 3, true});
    return DetectPlanner(random.Image(kUint8, {random.Between(20, 120), random.Between(20, 200)}),
                         Must(engine::cascade::CheckedCascade::From(model)), {random.Real(1.1, 2)});
  });
}

TEST(Batching, RectanglesOfDifferentImagesAndCounts) {
  for (const ElementType type : {kInt16, kFloat32}) {
    ExpectBatchingChangesNothing([type](Random& random) {
      const Tensor image = random.Image(
          type, {random.Between(41, 90), random.Between(41, 300), random.Between(1, 4)});
      const Tensor rectangles = random.Integers(kInt32, {random.Pick({0, 1, 300}), 4}, 1, 40);
      return engine::IntegralPlanner(image, {.rectangles = rectangles});
    });
  }
}

}  // namespace
}  // namespace ocula::test
