// Printing text that came from callers, so that nothing runs it. Every function is thread-safe.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "ocula/report.h"

namespace ocula::cli {

// With the control characters that a terminal would obey spelled out, as in \x1b.
std::string TerminalText(absl::string_view text);

// Quoted, and with an apostrophe before anything that a spreadsheet would run as a formula.
std::string CsvText(absl::string_view text);

// One line on standard error.
void PrintProblem(absl::string_view message);

// A call's warnings, and any scale that it gave its pixels.
std::vector<std::string> RemarksOn(const Report& report);

// Where and how quickly a call ran, and those remarks, on standard error.
void PrintReport(const Report& report);

}  // namespace ocula::cli
