#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace ocula::cli {

struct CsvRecord {
  int line = 0;  // Where it starts, from 1.
  absl::string_view text;
  std::vector<std::string> cells;  // Without their quotes, or the spaces around them.
};

// Visits each record that has any text, until one fails. A `separator` of space stands for any run
// of them. Thread-safe.
absl::Status ForEachCsvRecord(absl::string_view text, char separator,
                              absl::FunctionRef<absl::Status(const CsvRecord&)> visit);

}  // namespace ocula::cli
