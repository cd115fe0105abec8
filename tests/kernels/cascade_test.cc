#include "tests/reference/cascade.h"

#include <array>

#include "tests/kernels/rig.h"
#include "tests/kernels/scenes.h"
#include "tests/support/cascades.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::cascade::CheckedCascade;

absl::StatusOr<engine::cascade::DetectedBoxes> Detect(const Tensor& image,
                                                      const CascadeModel& model,
                                                      const DetectOptions& options,
                                                      const engine::DeviceTraits& traits) {
  const CheckedCascade cascade = Must(CheckedCascade::From(model));
  const auto results = Rig::Shared().Run(DetectPlanner(image, cascade, options), traits);
  return ReadBoxes(results[0], results[1], cascade, options);
}

// Clipped, and in the order of a reply.
Tensor ExpectedBoxes(const Tensor& image, const CascadeModel& model, double scale_factor) {
  const auto width = static_cast<int>(image.spec().columns());
  const auto height = static_cast<int>(image.spec().rows());
  std::vector<std::array<int, 4>> sorted;
  for (const Rect& box : reference::CascadeCandidates(image, model, scale_factor)) {
    sorted.push_back(
        {box.y, box.x, std::min(box.width, width - box.x), std::min(box.height, height - box.y)});
  }
  std::ranges::sort(sorted);
  std::vector<int32_t> boxes;
  for (const auto& box : sorted) boxes.insert(boxes.end(), {box[1], box[0], box[2], box[3]});
  return Must(Tensor::FromVector({std::ssize(sorted), 4}, boxes));
}

// Returns the number of candidates.
int64_t ExpectReference(const Tensor& image, const CascadeModel& model, double scale_factor,
                        int64_t workspace_bytes = int64_t{1} << 29) {
  const Tensor expected = ExpectedBoxes(image, model, scale_factor);
  for (engine::DeviceTraits traits : Rig::Shared().variants()) {
    traits.max_workspace_bytes = workspace_bytes;
    EXPECT_TRUE(Same(Must(Detect(image, model, {scale_factor, 0}, traits)).boxes, expected))
        << image.spec().ToString() << ", window " << model.window.width << "x"
        << model.window.height << ", kernels " << static_cast<int>(traits.kernels);
  }
  return expected.spec().rows();
}

TEST(CascadeKernels, StumpsAndTreesOfUprightAndTiltedFeatures) {
  Random random(1);
  int cases_with_candidates = 0;
  for (int i = 0; i < 40; ++i) {
    const CascadeModel model =
        RandomCascade(random, {.window = {random.Between(4, 13), random.Between(4, 13)},
                               .stages = random.Between(1, 6),
                               .most_trees = random.Pick({2, 9}),
                               .most_nodes = random.Pick({1, 2, 6}),
                               .tilted = random.OneIn(2)});
    const int width = random.Between(13, 150);
    const int height = random.Between(13, 80);
    // Noise of up to 40 leaves some windows flat.
    const Tensor image = random.OneIn(2)
                             ? Waves(kUint8, width, height, 0, random)
                             : random.Integers(kUint8, {height, width}, 0, random.Pick({40, 255}));
    if (ExpectReference(image, model, random.Pick({1.1, 1.37, 2.0})) > 0) ++cases_with_candidates;
  }
  EXPECT_GE(cases_with_candidates, 30);
}

TEST(CascadeKernels, StumpsAndTreesOfLocalBinaryPatterns) {
  Random random(9);
  int cases_with_candidates = 0;
  for (int i = 0; i < 20; ++i) {
    const CascadeModel model =
        RandomCascade(random, {.window = {random.Between(3, 30), random.Between(3, 30)},
                               .stages = random.Between(1, 6),
                               .most_trees = random.Pick({2, 9, 70}),
                               .most_nodes = random.Pick({1, 1, 4}),
                               .feature_type = CascadeModel::FeatureType::kLbp});
    // With few values, many cells' sums are equal.
    const Tensor image = random.Integers(kUint8, {random.Between(30, 80), random.Between(30, 150)},
                                         0, random.Pick({1, 255}));
    if (ExpectReference(image, model, random.Pick({1.2, 2.0})) > 0) ++cases_with_candidates;
  }
  EXPECT_GE(cases_with_candidates, 15);
}

TEST(CascadeKernels, LongStagesAreSharedAmongTheLastWindows) {
  Random random(2);
  const CascadeModel model = RandomCascade(random, {{6, 6}, 12, 600, 2, true});
  EXPECT_GT(ExpectReference(random.Image(kUint8, {40, 70}), model, 1.5), 0);
}

TEST(CascadeKernels, EveryWindowCanBeACandidate) {
  Random random(3);
  // Either side of a word, a tile, and an image that only just holds the window.
  for (const int side : {8, 9, 69, 70, 72, 137}) {
    const int64_t windows = (side - 8) / 2 + 1;
    EXPECT_GE(ExpectReference(random.Image(kUint8, {side, side}), LenientCascade({8, 8}), 1.2),
              windows * (windows - 1));
  }
}

TEST(CascadeKernels, RefusalsSkipWindowsAcrossAWholeRow) {
  // Rows of dark and light, in which only a window that starts on a white dot passes.
  CascadeModel model = LenientCascade({4, 4});
  model.stages[0].trees[0] = {{{0, -1, 0, 1}}, {-1, 1}};
  int64_t found = 0;
  const std::vector<int> dots = {0, 1, 31, 32, 33, 63, 64, 65, 96, 127, 128, 190};
  for (const int dot : dots) {
    std::vector<double> pixels(size_t{4} * 400);
    std::fill_n(pixels.begin() + 400, 400, 60);
    pixels[size_t{2} * dot] = 255;
    found += ExpectReference(MakeTensor(kUint8, {4, 400}, pixels), model, 2);
  }
  EXPECT_EQ(found, std::ranges::count_if(dots, [](int dot) { return dot % 2 == 0; }));
}

TEST(CascadeKernels, HalfwayPositionsRoundToEven) {
  Random random(4);
  // 281 shrinks to 256, where every position is halfway between two 256ths.
  const CascadeModel model = RandomCascade(random, {{4, 4}, 2, 9});
  EXPECT_GT(ExpectReference(random.Image(kUint8, {24, 281}), model, 1.0976), 0);
}

TEST(CascadeKernels, TheLargestWindowOverTablesThatWrap) {
  Random random(5);
  const CascadeModel model = RandomCascade(random, {{256, 256}, 1, 3, 1, true});
  EXPECT_GT(ExpectReference(random.Integers(kUint8, {262, 330}, 215, 255), model, 1.02), 0);
}

TEST(CascadeKernels, LayersThatDoNotFitTheMemoryAreCutIntoBands) {
  Random random(6);
  const CascadeModel model = RandomCascade(random, {{7, 9}, 3, 4, 2, true});
  EXPECT_GT(ExpectReference(random.Image(kUint8, {301, 150}), model, 1.3, 600'000), 0);
}

TEST(CascadeKernels, AnImageSmallerThanTheWindowHasNothing) {
  Random random(7);
  EXPECT_EQ(ExpectReference(random.Image(kUint8, {7, 300}), LenientCascade({8, 8}), 1.1), 0);
}

TEST(CascadeKernels, TooManyCandidatesAreAnError) {
  Random random(8);
  const auto found = Detect(random.Image(kUint8, {1500, 1500}), LenientCascade({8, 8}), {1.5},
                            Rig::Shared().traits());
  EXPECT_TRUE(Fails(found.status(), absl::StatusCode::kResourceExhausted, "more than 1000000"));
}

}  // namespace
}  // namespace ocula::test
