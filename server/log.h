#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"

namespace ocula::server {

enum class Severity { kInfo, kWarning, kError };
enum class LogFormat { kText, kJson };

struct LogField {
  const char* key;
  std::variant<std::string, double> value;
};

// These are thread-safe.
void SetLogFormat(LogFormat format);
// Writes one line to standard error. No text can end the line, or pass for another field. It
// never waits for a reader: a line that has no room is dropped.
void LogLine(Severity severity, absl::string_view message,
             const std::vector<LogField>& fields = {});

int64_t DroppedLogLines();

template <typename... Parts>
void Log(Severity severity, const Parts&... parts) {
  LogLine(severity, absl::StrCat(parts...));
}

}  // namespace ocula::server
