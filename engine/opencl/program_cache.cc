#include "engine/opencl/program_cache.h"

#include "absl/strings/str_replace.h"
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

engine::ProgramSpec PortableTwin(engine::ProgramSpec spec) {
  for (std::string& file : spec.files) absl::StrReplaceAll({{"_ptx.cl", "_portable.cl"}}, &file);
  return spec;
}

std::string CommonOptions(const cl::Device& device) {
  // The distance matrix equals OpenCV's only with a correctly rounded root.
  const bool can_round =
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return absl::StrCat("-cl-std=CL1.2 -w ",
                      can_round ? "-cl-fp32-correctly-rounded-divide-sqrt " : "");
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, FoundDevice device, std::filesystem::path folder,
                           engine::Device& owner, engine::Observer& observer)
    : context_(std::move(context)),
      device_(std::move(device)),
      disk_(std::move(folder)),
      owner_(owner),
      observer_(observer) {}

absl::StatusOr<cl::Program> ProgramCache::Get(const engine::ProgramSpec& spec) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[spec.Key()];
  lock.unlock();
  const std::lock_guard building(entry.mutex);
  if (entry.program() != nullptr) return entry.program;
  absl::StatusOr<cl::Program> built = Build(spec);
  if (const engine::ProgramSpec twin = PortableTwin(spec);
      absl::IsInternal(built.status()) && twin != spec) {
    if (owner_.DropVendorKernels()) {
      observer_.OnWarning(absl::StrCat(device_.description.name,
                                       " will use portable kernels, since ",
                                       built.status().message()));
    }
    built = Build(twin);
  }
  OCULA_ASSIGN_OR_RETURN(entry.program, built);
  return entry.program;
}

absl::StatusOr<cl::Program> ProgramCache::Build(const engine::ProgramSpec& spec) {
  const engine::Clock::time_point start = engine::Clock::now();
  const engine::DeviceDescription& description = device_.description;
  const auto report = [&](engine::ProgramOrigin origin) {
    observer_.OnProgramBuilt(description, spec, origin,
                             absl::FromChrono(engine::Clock::now() - start));
  };
  OCULA_ASSIGN_OR_RETURN(const std::string source, JoinSources(spec.files));
  const std::string options = CommonOptions(device_.device) + spec.BuildOptions();
  const std::string key = absl::StrCat(description.platform, "\n", description.name, "\n",
                                       device_.device.getInfo<CL_DEVICE_VERSION>(), "\n",
                                       description.driver_version, "\n", options, "\n", source);
  if (std::optional<cl::Program> loaded = Load(key, options)) {
    report(engine::ProgramOrigin::kDiskCache);
    return *std::move(loaded);
  }

  cl_int code = CL_SUCCESS;
  cl::Program program(context_, source, /*build=*/false, &code);
  OCULA_RETURN_IF_ERROR(Check(code, "creating a program"));
  if (code = program.build(device_.device, options.c_str()); code != CL_SUCCESS) {
    return absl::InternalError(absl::StrCat(
        description.name, " cannot compile ", spec.Key(), " (OpenCL error ", code,
        "): ", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.device).substr(0, 2000)));
  }
  if (disk_.enabled()) Store(key, program);
  report(engine::ProgramOrigin::kCompiler);
  return program;
}

std::optional<cl::Program> ProgramCache::Load(const std::string& key,
                                              const std::string& options) const {
  const std::optional<std::string> binary = disk_.Load(key);
  if (!binary) return std::nullopt;
  cl_int code = CL_SUCCESS;
  const cl::Program::Binaries binaries(1, {binary->begin(), binary->end()});
  cl::Program program(context_, {device_.device}, binaries, nullptr, &code);
  if (code != CL_SUCCESS || program.build(device_.device, options.c_str()) != CL_SUCCESS) {
    return std::nullopt;
  }
  return program;
}

void ProgramCache::Store(const std::string& key, const cl::Program& program) {
  const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (binaries.empty() || binaries[0].empty()) return;
  const absl::Status stored =
      disk_.Store(key, {reinterpret_cast<const char*>(binaries[0].data()), binaries[0].size()});
  if (!stored.ok() && !warned_of_disk_.exchange(true)) {
    observer_.OnWarning(
        absl::StrCat("compiled kernels are not being kept, so every start will be "
                     "slow: ",
                     stored.message(), ". Give a writable --cache_dir."));
  }
}

}  // namespace ocula::opencl
