#include "engine/opencl/discovery.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/status.h"
#include "engine/opencl/driver.h"
#include "engine/opencl/scratch_folder.h"

namespace ocula::opencl {
namespace {

namespace fs = std::filesystem;
using engine::DeviceDescription;
using engine::DeviceKind;

constexpr absl::string_view kGpuAdvice =
    "Install the GPU's OpenCL driver and check that /etc/OpenCL/vendors names it. In a container, "
    "also pass the GPU through.";
constexpr absl::string_view kCpuAdvice =
    "To run on the CPU, install PoCL (apt install pocl-opencl-icd).";

template <typename... Parts>
absl::Status NoDevice(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

// Mesa's software renderer ends a work-item's loops after 65,535 turns, with no error. It passes
// small checks, and then gives wrong results for real images.
std::vector<DeviceDescription> SoundOfKind(std::vector<DeviceDescription> devices,
                                           DeviceKind kind) {
  std::erase_if(devices, [kind](const DeviceDescription& each) {
    return each.kind != kind || absl::StrContains(each.name, "llvmpipe");
  });
  return devices;
}

// A vendor's own driver comes before those that serve many vendors, and Mesa's retired one last.
int RankOf(const DeviceDescription& device) {
  if (device.platform == "Clover") return 2;
  return device.platform == "rusticl" || device.platform == "Portable Computing Language" ? 1 : 0;
}

// Without both addresses, a second platform is taken to repeat the first's cards of that vendor.
bool IsSameCard(const DeviceDescription& one, const DeviceDescription& other) {
  if (one.platform_index == other.platform_index) return false;
  if (one.pci_address.empty() || other.pci_address.empty()) return one.vendor_id == other.vendor_id;
  return one.pci_address == other.pci_address;
}

std::vector<DeviceDescription> EachCardOnce(std::vector<DeviceDescription> gpus) {
  std::ranges::sort(gpus, {},
                    [](const DeviceDescription& gpu) { return std::pair(RankOf(gpu), gpu.index); });
  std::vector<DeviceDescription> cards;
  for (const DeviceDescription& gpu : gpus) {
    if (std::ranges::none_of(cards, [&](const auto& card) { return IsSameCard(card, gpu); }))
      cards.push_back(gpu);
  }
  std::ranges::sort(cards, {}, &DeviceDescription::index);
  return cards;
}

absl::StatusOr<std::vector<int>> ParseIndices(absl::string_view list) {
  std::vector<int> indices;
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    int& index = indices.emplace_back();
    if (!absl::SimpleAtoi(item, &index) || index < 0) {
      return Invalid("--devices is \"", list,
                     "\"; it must be auto, gpu, cpu, or indices from --list_devices such as 0,2");
    }
  }
  return indices;
}

absl::StatusOr<std::vector<DeviceDescription>> ByIndices(const std::vector<DeviceDescription>& all,
                                                         absl::string_view list) {
  OCULA_ASSIGN_OR_RETURN(const std::vector<int> indices, ParseIndices(list));
  std::vector<DeviceDescription> chosen;
  for (const int index : indices) {
    if (index >= std::ssize(all)) {
      return Invalid("--devices names device ", index, ", but this machine has ", all.size(),
                     "; see --list_devices");
    }
    if (std::ranges::count(chosen, index, &DeviceDescription::index) == 0) {
      chosen.push_back(all[index]);
    }
  }
  return chosen;
}

// Linux may wake two of PoCL's threads on one core, which doubles a short kernel's time. PoCL can
// pin them, but always to the first cores, so that suits only a process that is to use them all.
void PinPoclThreads() {
  cpu_set_t allowed;
  const bool has_every_core = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                              CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN);
  if (has_every_core && std::getenv("POCL_MAX_PTHREAD_COUNT") == nullptr &&
      std::getenv("POCL_CPU_MAX_CU_COUNT") == nullptr) {
    setenv("POCL_AFFINITY", "1", 0);
  }
}

}  // namespace

void PrepareDrivers(const fs::path& cache_dir) {
  PinPoclThreads();
  std::error_code error;
  const auto can_keep = [&](const fs::path& folder) {
    if (cache_dir.empty()) return false;
    fs::create_directories(folder, error);
    return access(folder.c_str(), W_OK) == 0;
  };
  // NVIDIA's binaries are PTX, which its driver compiles again unless it has kept the result. Its
  // own folder is under $HOME, which a service or a container seldom keeps.
  if (const fs::path folder = cache_dir / "nvidia"; can_keep(folder)) {
    setenv("CUDA_CACHE_PATH", folder.c_str(), 0);
  }
  if (std::getenv("POCL_CACHE_DIR") != nullptr) return;
  // PoCL can neither compile nor load a program without writing here, and cannot move later. What
  // is worth keeping is in Ocula's own cache, which may then turn read-only.
  fs::path folder = NewScratchFolder("ocula-pocl-");
  if (folder.empty() && can_keep(cache_dir / "pocl")) folder = cache_dir / "pocl";
  if (!folder.empty()) setenv("POCL_CACHE_DIR", folder.c_str(), 0);
}

std::vector<DeviceDescription> ListDevices() {
  std::vector<DeviceDescription> descriptions;
  for (FoundDevice& found : FindDevices()) descriptions.push_back(std::move(found.description));
  return descriptions;
}

absl::Status CheckDeviceSelection(absl::string_view selection) {
  if (selection == "auto" || selection == "gpu" || selection == "cpu") return absl::OkStatus();
  return ParseIndices(selection).status();
}

absl::StatusOr<std::vector<DeviceDescription>> SelectDevices(
    const std::vector<DeviceDescription>& all, absl::string_view selection) {
  std::vector<DeviceDescription> gpus = EachCardOnce(SoundOfKind(all, DeviceKind::kGpu));
  std::vector<DeviceDescription> cpus = SoundOfKind(all, DeviceKind::kCpu);
  // Two platforms may each offer the same processor.
  if (!cpus.empty()) cpus.resize(1);

  if (selection == "gpu") {
    if (gpus.empty())
      return NoDevice("--devices is gpu, but OpenCL lists no usable GPU. ", kGpuAdvice);
    return gpus;
  }
  if (selection == "cpu") {
    if (cpus.empty())
      return NoDevice("--devices is cpu, but OpenCL lists no usable CPU. ", kCpuAdvice);
    return cpus;
  }
  if (selection == "auto") {
    if (gpus.empty() && cpus.empty())
      return NoDevice("OpenCL lists no usable device. ", kGpuAdvice, " ", kCpuAdvice);
    return gpus.empty() ? cpus : gpus;
  }
  return ByIndices(all, selection);
}

absl::StatusOr<std::optional<DeviceKind>> ParseKernelFamily(absl::string_view name) {
  if (name == "auto") return std::optional<DeviceKind>();
  if (name == "gpu" || name == "cpu") return name == "gpu" ? DeviceKind::kGpu : DeviceKind::kCpu;
  return Invalid("--kernels is \"", name, "\"; it must be auto, gpu or cpu");
}

}  // namespace ocula::opencl
