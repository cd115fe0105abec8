// From a ProgramSpec to the driver's program. Thread-safe.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/kernel_spec.h"
#include "engine/opencl/driver.h"

namespace ocula::opencl {

// All that the driver is given.
struct ProgramText {
  std::string source;
  std::string options;
};

absl::StatusOr<ProgramText> TextOf(const FoundDevice& device, const engine::ProgramSpec& spec);

// INTERNAL, with the compiler's log, if it does not build.
absl::StatusOr<cl::Program> Compile(const cl::Context& context, const FoundDevice& device,
                                    const engine::ProgramSpec& spec);

// Nothing if there is no binary, or the driver refuses it.
std::optional<cl::Program> Load(const cl::Context& context, const FoundDevice& device,
                                const std::optional<std::string>& binary,
                                const std::string& options);

// Empty if the driver gives none.
std::string BinaryOf(const cl::Program& program);

}  // namespace ocula::opencl
