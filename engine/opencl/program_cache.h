#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/kernel_spec.h"
#include "engine/core/observer.h"
#include "engine/opencl/binary_cache.h"
#include "engine/opencl/device.h"
#include "engine/opencl/driver.h"

namespace ocula::opencl {

// One context's programs: from memory, else from disk, else from the compiler. Thread-safe. Each
// program is built once, and only the threads that want it wait.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, FoundDevice device, const DeviceOptions& options,
               engine::Device& owner, engine::Observer& observer);

  // If a vendor's files will not build, their portable twins stand in, and the owner is told to
  // plan with no more of them. `in_child` asks for any compiling to be done in a child process.
  absl::StatusOr<cl::Program> Get(const engine::ProgramSpec& spec, bool in_child = false);

 private:
  struct Entry {
    std::mutex mutex;
    cl::Program program;
  };

  absl::StatusOr<cl::Program> Build(const engine::ProgramSpec& spec, bool in_child);
  void Store(const std::string& key, const std::string& binary);

  const cl::Context context_;
  const FoundDevice device_;
  const BinaryCache disk_;
  const std::filesystem::path compiler_;  // Empty to compile in this process.
  engine::Device& owner_;
  engine::Observer& observer_;
  std::atomic<bool> warned_of_disk_ = false;

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace ocula::opencl
