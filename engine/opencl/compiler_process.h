// Compiling in a child process.
//
// PoCL and NVIDIA's driver make machine code when a kernel is first launched or its binary is asked
// for, under a lock that every launch in the process needs. A child has a lock of its own. It
// leaves the machine code in PoCL's binary or in NVIDIA's cache, so launches never wait and several
// programs compile at once.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/core/kernel_spec.h"

namespace ocula::opencl {

// Runs `compiler` and waits. Returns the program's binary for the device of that index, or nothing
// if the child fails in any way. Thread-safe.
std::optional<std::string> CompileInChild(const std::filesystem::path& compiler, int device,
                                          const engine::ProgramSpec& spec);

// If CompileInChild() started this process, does its job and exits. Call it first in main().
void RunIfCompiler(int argc, char** argv);

}  // namespace ocula::opencl
