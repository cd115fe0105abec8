#include <set>

#include "common/file_io.h"
#include "engine/ops/morphology/morphology.h"
#include "server/convert/registry.h"
#include "tests/kernels/rig.h"

namespace ocula::test {
namespace {

using engine::ProgramOrigin;

TEST(KnownAnswers, CoverEveryFamilyOfKernels) {
  std::set<std::string> covered = {"common", "image"};  // The core check's.
  for (const engine::KnownAnswer& check : server::Registered().checks)
    covered.insert(check.families.begin(), check.families.end());
  std::set<std::string> folders;
  for (const auto& entry : std::filesystem::directory_iterator(OCULA_KERNELS)) {
    if (entry.is_directory() && !is_empty(entry.path())) folders.insert(entry.path().filename());
  }
  EXPECT_EQ(covered, folders);
}

TEST(KnownAnswers, AcceptTheDeviceAndRejectWrongResults) {
  for (const engine::KnownAnswer& check : server::Registered().checks) {
    std::vector<Tensor> results = Rig::Shared().Run(check.planner);
    EXPECT_TRUE(check.is_right(results)) << check.name;
    for (Tensor& result : results)
      result = Must(Tensor::FromBytes(result.spec(), std::string(result.spec().bytes(), 0)));
    EXPECT_FALSE(check.is_right(results)) << check.name;
  }
}

TEST(ResidentTensors, CarryAResultToLaterJobs) {
  const Tensor image = Random(1).Image(ElementType::kUint8, {40, 50});
  const auto erode_and_keep = [&](engine::PlanBuilder& plan) {
    plan.Keep(Must(engine::morphology::PlanMorphology(plan, plan.Upload(image), {})));
    return absl::OkStatus();
  };
  Rig& rig = Rig::Shared();
  const auto kept = rig.RunBatch({erode_and_keep, erode_and_keep}, rig.traits());
  EXPECT_NE(kept[0].kept[0].block->offset, kept[1].kept[0].block->offset);
  const auto dilate = [&](engine::PlanBuilder& plan) {
    plan.Download(Must(engine::morphology::PlanMorphology(plan, plan.Use(kept[1].kept[0]),
                                                          {MorphologyOperation::kDilate})));
    return absl::OkStatus();
  };
  EXPECT_TRUE(Same(rig.Run(dilate)[0],
                   rig.Run(engine::MorphologyPlanner(image, {MorphologyOperation::kOpen}))[0]));
}

class KernelCacheTest : public testing::Test, public engine::Observer {
 protected:
  // Opens the device afresh and runs one program twice. Returns where each build came from.
  std::vector<ProgramOrigin> Restart(const std::filesystem::path& folder) {
    origins_.clear();
    Rig rig({.cache_dir = folder}, this);
    const Tensor pixel = MakeTensor(ElementType::kUint8, {1, 1}, {7});
    for (int run = 0; run < 2; ++run) {
      EXPECT_THAT(rig.Run(engine::IntegralPlanner(pixel, {}))[0].ToVector<int>(),
                  testing::ElementsAre(0, 0, 0, 7));
    }
    return origins_;
  }

  void OnProgramBuilt(const engine::DeviceDescription& /*device*/,
                      const engine::ProgramSpec& /*program*/, ProgramOrigin origin,
                      absl::Duration /*time*/) override {
    origins_.push_back(origin);
  }
  void OnWarning(absl::string_view warning) override { warnings_.emplace_back(warning); }

  TemporaryFolder folder_;
  std::vector<ProgramOrigin> origins_;
  std::vector<std::string> warnings_;
};

TEST_F(KernelCacheTest, SparesTheCompilerUntilItIsDamaged) {
  EXPECT_EQ(Restart(folder_.path()), std::vector{ProgramOrigin::kCompiler});
  EXPECT_EQ(Restart(folder_.path()), std::vector{ProgramOrigin::kDiskCache});

  const std::filesystem::path file = *std::filesystem::directory_iterator(folder_.path());
  std::string bytes = Must(ReadFile(file));
  bytes[bytes.size() / 2] ^= 1;
  ASSERT_TRUE(WriteFile(file, bytes).ok());
  EXPECT_EQ(Restart(folder_.path()), std::vector{ProgramOrigin::kCompiler});
  EXPECT_EQ(Restart(folder_.path()), std::vector{ProgramOrigin::kDiskCache});
  EXPECT_THAT(warnings_, testing::IsEmpty());
}

TEST_F(KernelCacheTest, AServerPassesOverPoclsBinaryThatHasNoMachineCode) {
  const engine::DeviceDescription& description = Rig::Shared().device().description();
  if (description.platform != "Portable Computing Language") GTEST_SKIP() << "it is for PoCL";
  Restart(folder_.path());
  opencl::DeviceOptions options{.cache_dir = folder_.path()};
  options.compiler = "/bin/false";
  const auto device = Must(opencl::Device::Open(description.index, options, *this));
  const engine::Plan plan = Must(
      engine::MakePlan(engine::IntegralPlanner(MakeTensor(ElementType::kUint8, {1, 1}, {7}), {}),
                       device->traits(), {}));
  ASSERT_TRUE(device->Build(plan.kernels.front().program, false).ok());
  EXPECT_EQ(origins_, (std::vector{ProgramOrigin::kCompiler, ProgramOrigin::kCompiler}));
}

TEST_F(KernelCacheTest, AFolderThatCannotBeWrittenOnlyWarns) {
  ASSERT_TRUE(WriteFile(folder_.path() / "file", "").ok());
  EXPECT_EQ(Restart(folder_.path() / "file/cache"), std::vector{ProgramOrigin::kCompiler});
  EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("--cache_dir")));
}

}  // namespace
}  // namespace ocula::test
