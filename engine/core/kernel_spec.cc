#include "engine/core/kernel_spec.h"

#include <array>

#include "absl/strings/str_join.h"

namespace ocula::engine {

std::string ProgramSpec::BuildOptions() const {
  return absl::StrCat(Define("GROUP_SIZE", group_size), " ", absl::StrJoin(defines, " "));
}

std::string ProgramSpec::Key() const {
  return absl::StrCat(absl::StrJoin(files, " "), " ", BuildOptions());
}

std::string KernelTypeName(ElementType type) {
  static constexpr std::array kNames = {"uchar", "char", "ushort", "short", "int",
                                        "long",  "half", "float",  "double"};
  return kNames.at(static_cast<size_t>(type) - 1);
}

}  // namespace ocula::engine
