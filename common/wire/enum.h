// Protocol enums to their C++ twins, which have the same values but no "unspecified".
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/generated_enum_reflection.h>

#include <optional>
#include <string>

#include "common/status.h"

namespace ocula::wire {

template <typename Wire, typename Enum>
absl::Status ReadRequiredEnum(Wire value, absl::string_view field, Enum& target) {
  const auto& known = *google::protobuf::GetEnumDescriptor<Wire>();
  if (value != 0 && known.FindValueByNumber(value) != nullptr) {
    target = static_cast<Enum>(value);
    return absl::OkStatus();
  }
  std::string names;
  for (int i = 1; i < known.value_count(); ++i) {
    absl::StrAppend(&names, i > 1 ? ", " : "", known.value(i)->name());
  }
  return Invalid(field, " is ", value == 0 ? "unset" : absl::StrCat(static_cast<int>(value)),
                 "; it must be one of ", names);
}

// Leaves `target` at its default if the value is unspecified.
template <typename Wire, typename Enum>
absl::Status ReadEnum(Wire value, absl::string_view field, Enum& target) {
  return value == 0 ? absl::OkStatus() : ReadRequiredEnum(value, field, target);
}

template <typename Wire, typename Enum>
absl::Status ReadEnum(Wire value, absl::string_view field, std::optional<Enum>& target) {
  return value == 0 ? absl::OkStatus() : ReadRequiredEnum(value, field, target.emplace());
}

}  // namespace ocula::wire
