#include "engine/opencl/compiler_process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/file_descriptor.h"
#include "common/file_io.h"
#include "engine/opencl/compiler.h"
#include "engine/opencl/launch_shape.h"

namespace ocula::opencl {
namespace {

// The child's name. Its arguments are the device, the group size, the files and the defines.
constexpr absl::string_view kChildName = "ocula-compiler";

// With a null at the end.
std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

bool RunsToSuccess(const std::filesystem::path& program, std::vector<std::string> arguments,
                   int output) {
  std::vector<std::string> environment = LoaderEnvironment();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  // Or it would keep callers' connections open.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr,
                                PointersTo(arguments).data(), PointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return status == 0;
}

// A launch of any kernel makes NVIDIA's driver compile the whole binary, and keep the machine code
// in its own cache, where the parent will find it. If this fails, the parent only takes longer.
void FillNvidiasCache(const cl::Context& context, const FoundDevice& device,
                      const engine::ProgramSpec& spec, const std::string& binary) {
  const absl::StatusOr<ProgramText> text = TextOf(device, spec);
  const auto program = text.ok() ? Load(context, device, binary, text->options) : std::nullopt;
  if (!program) return;
  const cl::CommandQueue queue(context, device.device);
  queue.enqueueNDRangeKernel(cl::Kernel(*program, "do_nothing"), cl::NullRange, cl::NDRange(1));
  queue.finish();
}

// Empty after any failure. The parent then compiles for itself, and so learns the reason.
std::string BinaryFor(std::span<char* const> arguments) {
  size_t index = 0;
  engine::ProgramSpec spec;
  if (arguments.size() < 2 || !absl::SimpleAtoi(arguments[0], &index) ||
      !absl::SimpleAtoi(arguments[1], &spec.group_size)) {
    return "";
  }
  for (const char* word : arguments.subspan(2)) {
    (absl::StartsWith(word, "-") ? spec.defines : spec.files).emplace_back(word);
  }
  setenv("POCL_BINARY_SPECIALIZE_WG", LaunchShape::PoclVariant(spec.group_size).c_str(), 1);
  const std::vector<FoundDevice> devices = FindDevices();
  if (index >= devices.size()) return "";
  const FoundDevice& device = devices[index];
  const cl::Context context(device.device);
  const absl::StatusOr<cl::Program> program = Compile(context, device, spec);
  if (!program.ok()) return "";
  std::string binary = BinaryOf(*program);
  if (device.is_nvidia) FillNvidiasCache(context, device, spec, binary);
  return binary;
}

}  // namespace

std::optional<std::string> CompileInChild(const std::filesystem::path& compiler, int device,
                                          const engine::ProgramSpec& spec) {
  std::vector<std::string> arguments = {std::string(kChildName), absl::StrCat(device),
                                        absl::StrCat(spec.group_size)};
  arguments.insert(arguments.end(), spec.files.begin(), spec.files.end());
  arguments.insert(arguments.end(), spec.defines.begin(), spec.defines.end());
  const FileDescriptor output(memfd_create("ocula-program", MFD_CLOEXEC));
  if (!output || !RunsToSuccess(compiler, std::move(arguments), output.get())) {
    return std::nullopt;
  }
  absl::StatusOr<std::string> binary = ReadFile(absl::StrCat("/proc/self/fd/", output.get()));
  return binary.ok() ? std::optional(*std::move(binary)) : std::nullopt;
}

void RunIfCompiler(int argc, char** argv) {
  if (argc == 0 || argv[0] != kChildName) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, argv[0]);
  const std::string binary = BinaryFor({argv + 1, argv + argc});
  std::cout << binary << std::flush;
  std::_Exit(!binary.empty() && std::cout.good() ? EXIT_SUCCESS : EXIT_FAILURE);
}

}  // namespace ocula::opencl
