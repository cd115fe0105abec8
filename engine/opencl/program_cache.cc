#include "engine/opencl/program_cache.h"

#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "engine/opencl/compiler.h"
#include "engine/opencl/compiler_process.h"

namespace ocula::opencl {
namespace {

engine::ProgramSpec PortableTwin(engine::ProgramSpec spec) {
  for (std::string& file : spec.files) absl::StrReplaceAll({{"_ptx.cl", "_portable.cl"}}, &file);
  return spec;
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, FoundDevice device, const DeviceOptions& options,
                           engine::Device& owner, engine::Observer& observer)
    : context_(std::move(context)),
      device_(std::move(device)),
      disk_(options.cache_dir),
      compiler_(options.compiler),
      owner_(owner),
      observer_(observer) {}

absl::StatusOr<cl::Program> ProgramCache::Get(const engine::ProgramSpec& spec, bool in_child) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_[spec.Key()];
  lock.unlock();
  const std::lock_guard building(entry.mutex);
  if (entry.program() != nullptr) return entry.program;
  absl::StatusOr<cl::Program> built = Build(spec, in_child);
  if (const engine::ProgramSpec twin = PortableTwin(spec);
      absl::IsInternal(built.status()) && twin != spec) {
    if (owner_.DropVendorKernels()) {
      observer_.OnWarning(absl::StrCat(device_.description.name,
                                       " will use portable kernels, since ",
                                       built.status().message()));
    }
    built = Build(twin, in_child);
  }
  OCULA_ASSIGN_OR_RETURN(entry.program, built);
  return entry.program;
}

absl::StatusOr<cl::Program> ProgramCache::Build(const engine::ProgramSpec& spec, bool in_child) {
  const engine::Clock::time_point start = engine::Clock::now();
  const engine::DeviceDescription& description = device_.description;
  const auto report = [&](engine::ProgramOrigin origin) {
    observer_.OnProgramBuilt(description, spec, origin,
                             absl::FromChrono(engine::Clock::now() - start));
  };
  OCULA_ASSIGN_OR_RETURN(const ProgramText text, TextOf(device_, spec));
  const std::string key =
      absl::StrCat(description.platform, "\n", description.name, "\n",
                   device_.device.getInfo<CL_DEVICE_VERSION>(), "\n", description.driver_version,
                   "\n", text.options, "\n", text.source);
  const auto load = [&](const std::string& name) {
    std::optional<cl::Program> loaded = Load(context_, device_, disk_.Load(name), text.options);
    if (loaded) report(engine::ProgramOrigin::kDiskCache);
    return loaded;
  };
  // Only a child's binary has PoCL's machine code. Another would be compiled again at each start.
  const bool tries_child = in_child && !compiler_.empty();
  const std::string childs_key = device_.is_pocl ? key + "\nwith machine code" : key;
  if (std::optional<cl::Program> loaded = load(tries_child ? childs_key : key)) return *loaded;

  const std::optional<std::string> binary =
      tries_child ? CompileInChild(compiler_, description.index, spec) : std::nullopt;
  std::optional<cl::Program> program = Load(context_, device_, binary, text.options);
  if (program && binary) {
    Store(childs_key, *binary);
  } else {
    OCULA_ASSIGN_OR_RETURN(program, Compile(context_, device_, spec));
    if (tries_child) {
      observer_.OnWarning(absl::StrCat("a child process could not compile ", spec.files.back(),
                                       ", so the server does, and other calls may have to wait"));
    }
    if (const std::string own = disk_.enabled() ? BinaryOf(*program) : ""; !own.empty())
      Store(key, own);
  }
  report(engine::ProgramOrigin::kCompiler);
  return *std::move(program);
}

void ProgramCache::Store(const std::string& key, const std::string& binary) {
  const absl::Status stored = disk_.Store(key, binary);
  if (!stored.ok() && !warned_of_disk_.exchange(true)) {
    observer_.OnWarning(
        absl::StrCat("compiled kernels are not being kept, so every start will be "
                     "slow: ",
                     stored.message(), ". Give a writable --cache_dir."));
  }
}

}  // namespace ocula::opencl
