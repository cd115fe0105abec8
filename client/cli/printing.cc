#include "client/cli/printing.h"

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace ocula::cli {

std::string TerminalText(absl::string_view text) {
  std::string shown;
  for (size_t at = 0; at < text.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool is_high_control =
        text[at] == '\xC2' && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    if (is_high_control) ++at;
    if (is_high_control || absl::ascii_iscntrl(text[at])) {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<unsigned char>(text[at]));
    } else {
      shown.push_back(text[at]);
    }
  }
  return shown;
}

std::string CsvText(absl::string_view text) {
  // Some spreadsheets trim a cell before they look at it.
  const bool is_formula = text.find_first_of("\t\r\n") == 0 ||
                          absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0;
  return absl::StrCat("\"", is_formula ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}),
                      "\"");
}

void PrintProblem(absl::string_view message) {
  std::cerr << absl::StrCat("ocula: ", TerminalText(message), "\n");
}

void PrintReport(const Report& report) {
  for (const std::string& warning : report.warnings) PrintProblem("warning: " + warning);
  std::cerr << absl::StrFormat(
      "%s: queue %.3f ms, upload %.3f ms, compute %.3f ms, download %.3f ms\n", report.device,
      absl::ToDoubleMilliseconds(report.queue_time), absl::ToDoubleMilliseconds(report.upload_time),
      absl::ToDoubleMilliseconds(report.compute_time),
      absl::ToDoubleMilliseconds(report.download_time));
}

}  // namespace ocula::cli
