#pragma once

#include "absl/strings/str_cat.h"

namespace ocula::server {

enum class Severity { kInfo, kWarning, kError };

// Writes one line to standard error, with control characters escaped. Thread-safe.
void LogLine(Severity severity, absl::string_view message);

template <typename... Parts>
void Log(Severity severity, const Parts&... parts) {
  LogLine(severity, absl::StrCat(parts...));
}

}  // namespace ocula::server
