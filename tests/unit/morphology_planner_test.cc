#include <set>

#include "engine/ops/morphology/steps.h"
#include "engine/ops/planners.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using enum ElementType;
using engine::DeviceKind;

absl::StatusOr<engine::Plan> MakePlan(const MorphologyOptions& options, const Shape& shape,
                                      DeviceKind kernels = DeviceKind::kGpu,
                                      ElementType type = kUint8) {
  return engine::MakePlan(engine::MorphologyPlanner(Placeholder(type, shape), options),
                          {.kernels = kernels, .compute_units = 16}, {});
}

int64_t CountProbes(const StructuringElement& element) {
  const engine::morphology::Element resolved = Must(engine::morphology::ResolveElement(element));
  int64_t probes = 0;
  for (const engine::morphology::Steps& part :
       engine::morphology::SplitIntoSteps(resolved.runs, {.step = 8, .radix = 8})) {
    for (const engine::morphology::ProbeStep& step : part.list) probes += std::ssize(step.probes);
  }
  return probes;
}

TEST(MorphologyRegions, MustLieInsideTheImage) {
  const std::vector<std::pair<Rect, std::string>> cases = {
      {{-1, 0, 5, 5}, "options.region.x is -1; it must be from 0 to 99"},
      {{0, 50, 5, 5}, "options.region.y is 50; it must be from 0 to 49"},
      {{90, 0, 11, 5}, "options.region.width is 11; it must be from 1 to 10"},
      {{1, 1, 2147483647, 5}, "options.region.width is 2147483647"},
      {{0, 0, 5, 0}, "options.region.height is 0"}};
  for (const auto& [region, text] : cases)
    EXPECT_TRUE(IsInvalid(MakePlan({.region = region}, {50, 100}).status(), text));
}

TEST(MorphologyRegions, NeedMemoryOnlyForTheirSurroundings) {
  for (const DeviceKind kernels : {DeviceKind::kGpu, DeviceKind::kCpu}) {
    const MorphologyOptions options = {.operation = MorphologyOperation::kTopHat,
                                       .element = Ellipse(31, 31),
                                       .region = Rect{4000, 4000, 100, 100}};
    EXPECT_LT(Must(MakePlan(options, {8000, 8000}, kernels)).scratch_bytes, 1'000'000);
  }
}

TEST(HitMissPlanner, NamesWhatItCannotTake) {
  MorphologyOptions options = {.operation = MorphologyOperation::kHitMiss};
  EXPECT_TRUE(IsInvalid(MakePlan(options, {9, 9, 3}).status(), "hit-miss needs uint8 with one"));
  EXPECT_TRUE(
      IsInvalid(MakePlan(options, {9, 9}, DeviceKind::kGpu, kInt16).status(), "image is int16"));
  options.element.cells = MakeTensor(kUint8, {1, 2}, {1, 255});
  EXPECT_TRUE(
      IsInvalid(MakePlan(options, {9, 9}).status(), "options.element.mask has a cell of 255"));
  options.element.cells = MakeTensor(kUint8, {1, 2}, {0, 0});
  EXPECT_TRUE(IsInvalid(MakePlan(options, {9, 9}).status(), "all zero"));
}

TEST(MorphologySteps, FollowRunsAndNotArea) {
  EXPECT_LE(CountProbes(Rectangle(2047, 2047)), 60);
  EXPECT_LE(CountProbes(Cross(2047, 2047)), 80);
  for (const int side : {31, 101, 511, 2047}) {
    EXPECT_LE(CountProbes(Ellipse(side, side)), 3 * side);
    EXPECT_LE(CountProbes(Diamond(side, side)), 3 * side);
  }
}

TEST(MorphologyPrograms, AreOneForATypeAndOnAGpuFourMoreForTheSmallestElements) {
  for (const DeviceKind kernels : {DeviceKind::kGpu, DeviceKind::kCpu}) {
    std::set<std::string> programs;
    for (const int side : {1, 3, 5, 8, 31, 511}) {
      for (const StructuringElement& element :
           {Rectangle(side, side), Ellipse(side, side), Cross(side, 2)}) {
        const engine::Plan plan =
            Must(MakePlan({.element = element}, {600, 700, 1 + side % 4}, kernels));
        for (const engine::KernelSpec& kernel : plan.kernels) programs.insert(kernel.program.Key());
      }
    }
    EXPECT_EQ(programs.size(), kernels == DeviceKind::kGpu ? 5 : 1);
  }
}

TEST(MorphologyMemory, FollowsTheImageWhateverTheElement) {
  for (const DeviceKind kernels : {DeviceKind::kGpu, DeviceKind::kCpu}) {
    for (const Border border : {Border::kIgnore, Border::kReflect}) {
      for (const StructuringElement& element : {Rectangle(2047, 2047), Ellipse(2047, 2047)}) {
        for (const Shape& shape : {Shape{1, 4'000'000}, Shape{2000, 2000}}) {
          const MorphologyOptions options = {
              .element = element, .iterations = 100, .border = border};
          EXPECT_LT(Must(MakePlan(options, shape, kernels)).workspace_bytes, 40 * 4'000'000);
        }
      }
    }
  }
}

}  // namespace
}  // namespace ocula::test
