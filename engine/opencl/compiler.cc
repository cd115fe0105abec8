#include "engine/opencl/compiler.h"

#include "common/status.h"
#include "kernels/sources.h"

namespace ocula::opencl {
namespace {

absl::StatusOr<std::string> JoinSources(std::vector<std::string> files) {
  files.insert(files.begin(), "common/launch.cl");
  std::string source;
  for (const std::string& file : files) {
    const std::optional<std::string_view> text = KernelSource(file);
    if (!text) return absl::InternalError(absl::StrCat("no kernel file is called ", file));
    absl::StrAppend(&source, "#line 1 \"", file, "\"\n", std::string(*text));
  }
  return source;
}

std::string CommonOptions(const cl::Device& device) {
  // The distance matrix equals OpenCV's only with a correctly rounded root.
  const bool can_round =
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return absl::StrCat("-cl-std=CL1.2 -w ",
                      can_round ? "-cl-fp32-correctly-rounded-divide-sqrt " : "");
}

}  // namespace

absl::StatusOr<ProgramText> TextOf(const FoundDevice& device, const engine::ProgramSpec& spec) {
  std::vector<std::string> files = spec.files;
  if (device.is_pocl) files.insert(files.begin(), "common/pocl.cl");
  if (device.is_nvidia) files.emplace_back("common/do_nothing.cl");
  OCULA_ASSIGN_OR_RETURN(std::string source, JoinSources(std::move(files)));
  if (device.is_rusticl) {
    // Its compiler crashes on some calls that are left for it to inline.
    source = absl::StrCat(
        "#define RUSTICL\n"
        "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n",
        source, "#pragma clang attribute pop\n");
  }
  if (device.description.kind == engine::DeviceKind::kCpu && !device.is_pocl) {
    // Their accuracy is the driver's choice, and with Intel's, DIS's flow is wrong by pixels.
    source.insert(0,
                  "#define native_divide(a, b) ((a) / (b))\n"
                  "#define native_recip(x) (1 / (x))\n"
                  "#define native_rsqrt rsqrt\n");
  }
  return ProgramText{std::move(source), CommonOptions(device.device) + spec.BuildOptions()};
}

absl::StatusOr<cl::Program> Compile(const cl::Context& context, const FoundDevice& device,
                                    const engine::ProgramSpec& spec) {
  OCULA_ASSIGN_OR_RETURN(const ProgramText text, TextOf(device, spec));
  cl_int code = CL_SUCCESS;
  cl::Program program(context, text.source, /*build=*/false, &code);
  OCULA_RETURN_IF_ERROR(Check(code, "creating a program"));
  if (code = program.build(device.device, text.options.c_str()); code != CL_SUCCESS) {
    return absl::InternalError(absl::StrCat(
        device.description.name, " cannot compile ", spec.Key(), " (OpenCL error ", code,
        "): ", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device).substr(0, 2000)));
  }
  return program;
}

std::optional<cl::Program> Load(const cl::Context& context, const FoundDevice& device,
                                const std::optional<std::string>& binary,
                                const std::string& options) {
  if (!binary) return std::nullopt;
  cl_int code = CL_SUCCESS;
  const cl::Program::Binaries binaries(1, {binary->begin(), binary->end()});
  cl::Program program(context, {device.device}, binaries, nullptr, &code);
  if (code != CL_SUCCESS || program.build(device.device, options.c_str()) != CL_SUCCESS) {
    return std::nullopt;
  }
  return program;
}

std::string BinaryOf(const cl::Program& program) {
  const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  return binaries.empty() ? "" : std::string(binaries[0].begin(), binaries[0].end());
}

}  // namespace ocula::opencl
