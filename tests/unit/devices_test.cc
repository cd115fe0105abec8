// What follows from a driver's description of its devices.
#include "engine/opencl/capabilities.h"
#include "engine/opencl/discovery.h"
#include "engine/ops/match/step.h"
#include "engine/pipeline/run.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using testing::ElementsAre;

constexpr uint32_t kAmd = 0x1002, kIntel = 0x8086;

struct Listing {
  int platform_index;
  std::string platform;
  uint32_t vendor_id;
  std::string pci_address;
};

std::vector<int> ChosenAmong(const std::vector<Listing>& gpus, const char* selection = "auto") {
  std::vector<engine::DeviceDescription> all;
  all.reserve(gpus.size());
  for (const Listing& gpu : gpus) {
    all.push_back({.index = static_cast<int>(all.size()),
                   .platform = gpu.platform,
                   .platform_index = gpu.platform_index,
                   .vendor_id = gpu.vendor_id,
                   .pci_address = gpu.pci_address});
  }
  std::vector<int> chosen;
  for (const auto& device : Must(opencl::SelectDevices(all, selection)))
    chosen.push_back(device.index);
  return chosen;
}

TEST(SelectDevices, PrefersGpusAndSaysWhatIsMissing) {
  const engine::DeviceDescription cpu{.index = 0, .kind = engine::DeviceKind::kCpu};
  const std::vector<engine::DeviceDescription> all = {cpu, {.index = 1}, {.index = 2}};
  const auto indices = [](const std::vector<engine::DeviceDescription>& among,
                          const char* selection) {
    std::vector<int> chosen;
    for (const auto& device : Must(opencl::SelectDevices(among, selection)))
      chosen.push_back(device.index);
    return chosen;
  };
  EXPECT_EQ(indices(all, "auto"), (std::vector{1, 2}));
  EXPECT_EQ(indices({cpu}, "auto"), std::vector{0});
  EXPECT_EQ(indices(all, "cpu"), std::vector{0});
  EXPECT_EQ(indices(all, "2, 0,2"), (std::vector{2, 0}));
  EXPECT_TRUE(IsInvalid(opencl::SelectDevices(all, "3").status(), "--list_devices"));
  EXPECT_TRUE(Fails(opencl::SelectDevices({cpu}, "gpu").status(),
                    absl::StatusCode::kFailedPrecondition, "no usable GPU"));
}

TEST(SelectDevices, PassesOverMesasSoftwareRenderer) {
  constexpr auto kCpu = engine::DeviceKind::kCpu;
  const engine::DeviceDescription mesa{.index = 0, .name = "llvmpipe (LLVM 15.0.6)", .kind = kCpu};
  for (const char* selection : {"auto", "cpu"}) {
    EXPECT_EQ(Must(opencl::SelectDevices({mesa, {.index = 1, .kind = kCpu}}, selection))[0].index,
              1);
    EXPECT_TRUE(Fails(opencl::SelectDevices({mesa}, selection).status(),
                      absl::StatusCode::kFailedPrecondition, "install PoCL"));
  }
}

TEST(GpusOfSeveralPlatforms, AreUsedOnceThroughTheirVendorsDriver) {
  const std::vector<Listing> gpus = {{0, "rusticl", kIntel, "0000:00:02.0"},
                                     {0, "rusticl", kIntel, "0000:03:00.0"},
                                     {1, "Intel", kIntel, "0000:03:00.0"}};
  EXPECT_THAT(ChosenAmong(gpus), ElementsAre(0, 2));
  EXPECT_THAT(ChosenAmong(gpus, "gpu"), ElementsAre(0, 2));
  EXPECT_THAT(ChosenAmong(gpus, "1,2"), ElementsAre(1, 2));
}

TEST(GpusOfSeveralPlatforms, AreToldApartByVendorIfTheyHaveNoAddress) {
  EXPECT_THAT(ChosenAmong({{0, "Clover", kAmd, ""},
                           {1, "rusticl", kAmd, "0000:03:00.0"},
                           {1, "rusticl", kIntel, "0000:00:02.0"},
                           {2, "AMD", kAmd, ""},
                           {2, "AMD", kAmd, ""}}),
              ElementsAre(2, 3, 4));
}

TEST(GpusOfSeveralPlatforms, MayBePartsOfOneCard) {
  const Listing tile = {0, "Intel", kIntel, "0000:03:00.0"};
  const Listing repeated = {1, "Intel", kIntel, "0000:03:00.0"};
  EXPECT_THAT(ChosenAmong({tile, tile, repeated, repeated}), ElementsAre(0, 1));
}

bool MatchesOnMatrixUnits(int compute_capability, Norm norm) {
  const Tensor rows = Placeholder(ElementType::kUint8, {2000, 32});
  const engine::Plan plan = Must(engine::MakePlan(
      engine::PlannerOf(engine::match::MatchStep({"query", rows}, {"train", rows}, {norm})),
      opencl::TraitsOf({.max_group_size = 1024, .compute_capability = compute_capability}), {}));
  return std::ranges::count(plan.kernels, "match_bound_warps", &engine::KernelSpec::name) > 0;
}

TEST(MatrixUnits, CountBitsOnlyWhereThatIsNotEmulated) {
  for (const int capability : {0, 75, 80, 89, 90, 100, 120}) {
    const bool has_bits = capability >= 80 && capability <= 90;
    EXPECT_EQ(MatchesOnMatrixUnits(capability, Norm::kHamming), has_bits) << capability;
    EXPECT_EQ(MatchesOnMatrixUnits(capability, Norm::kHamming2), has_bits) << capability;
    EXPECT_EQ(MatchesOnMatrixUnits(capability, Norm::kL2), capability >= 80) << capability;
  }
}

}  // namespace
}  // namespace ocula::test
