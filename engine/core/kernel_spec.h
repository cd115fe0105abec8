#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ocula/tensor.h"

namespace ocula::engine {

// One build of some kernel files. Request values never go here: planners pick among a finite set.
struct ProgramSpec {
  // Paths under kernels/, joined in order after common/launch.cl.
  std::vector<std::string> files;
  // Work-items in a group, which the source sees as GROUP_SIZE.
  int group_size = 0;
  // Made by Define().
  std::vector<std::string> defines;

  std::string BuildOptions() const;
  // Equal for equal programs.
  std::string Key() const;

  bool operator==(const ProgramSpec&) const = default;
};

struct KernelSpec {
  ProgramSpec program;
  std::string name;

  std::string Key() const { return absl::StrCat(name, " ", program.Key()); }

  bool operator==(const KernelSpec&) const = default;
};

template <typename Value>
std::string Define(absl::string_view name, const Value& value) {
  return absl::StrCat("-D", name, "=", value);
}

// The type's name in OpenCL C, such as "uchar".
std::string KernelTypeName(ElementType type);

}  // namespace ocula::engine
