#include "engine/opencl/driver.h"

#include <unistd.h>

#include "absl/strings/ascii.h"
#include "common/status.h"

namespace ocula::opencl {
namespace {

bool IsUsable(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0;
}

// Some drivers pad their strings with spaces or nulls.
std::string Tidy(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text.substr(0, text.find('\0'))));
}

}  // namespace

absl::Status Check(cl_int code, absl::string_view action) {
  if (code == CL_SUCCESS) return absl::OkStatus();
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) {
    return Unavailable(kOverloaded,
                       absl::StrCat("out of memory while ", action, " (OpenCL error ", code, ")"));
  }
  return Unavailable(kDeviceLost, absl::StrCat("OpenCL error ", code, " while ", action));
}

const std::vector<std::string>& LoaderEnvironment() {
  static const std::vector<std::string> variables = [] {
    std::vector<std::string> copy;
    for (char** variable = environ; *variable != nullptr; ++variable) copy.emplace_back(*variable);
    return copy;
  }();
  return variables;
}

std::vector<FoundDevice> FindDevices() {
  LoaderEnvironment();  // Before the loader's first call.
  // A machine with no platform, or a platform with no device, reports an error and an empty list.
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<FoundDevice> found;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (!IsUsable(device)) continue;
      const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
      const bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
      found.push_back(
          {device,
           {.index = static_cast<int>(found.size()),
            .name = Tidy(device.getInfo<CL_DEVICE_NAME>()),
            .kind = is_cpu ? engine::DeviceKind::kCpu : engine::DeviceKind::kGpu,
            .platform = Tidy(platform.getInfo<CL_PLATFORM_NAME>()),
            .driver_version = Tidy(device.getInfo<CL_DRIVER_VERSION>()),
            .memory_bytes = static_cast<int64_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>())},
           Tidy(platform.getInfo<CL_PLATFORM_VENDOR>()) == "The pocl project",
           Tidy(platform.getInfo<CL_PLATFORM_NAME>()) == "NVIDIA CUDA"});
    }
  }
  return found;
}

}  // namespace ocula::opencl
