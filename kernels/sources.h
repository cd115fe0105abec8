#pragma once

#include <optional>
#include <string_view>

namespace ocula {

// The text of a file under kernels/, such as "farneback/iterate_tiles.cl", embedded at build time.
std::optional<std::string_view> KernelSource(std::string_view path);

}  // namespace ocula
