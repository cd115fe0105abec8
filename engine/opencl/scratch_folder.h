#pragma once

#include <filesystem>
#include <string>

namespace ocula::opencl {

// A temporary folder from which libraries can be loaded, or an empty path if none can be made. It
// is removed at exit, or after a crash by the next process to ask. Not thread-safe.
std::filesystem::path NewScratchFolder(const std::string& prefix);

}  // namespace ocula::opencl
