#include "client/cli/io/csv_records.h"

#include <csv.h>

#include <algorithm>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

using Cells = std::vector<std::string>;

absl::string_view FirstLine(absl::string_view text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (absl::StartsWith(text.substr(end), "\r\n") ? 2 : 1));
}

// Parses the record at the start of `text`, and returns its length. A strict parser refuses a quote
// that is out of place, and then, as for one that is never closed, there is nothing.
std::optional<size_t> ParseRecord(absl::string_view text, char separator, bool is_strict,
                                  Cells& cells) {
  struct Found {
    Cells& cells;
    bool is_complete = false;
  } found{cells};
  const auto add_cell = [](void* bytes, size_t size, void* state) {
    const absl::string_view cell(static_cast<const char*>(bytes), size);
    static_cast<Found*>(state)->cells.emplace_back(absl::StripAsciiWhitespace(cell));
  };
  const auto end_record = [](int /*ending*/, void* state) {
    static_cast<Found*>(state)->is_complete = true;
  };

  cells.clear();
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | (is_strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
  const absl::Cleanup free = [&] { csv_free(&parser); };
  csv_set_delim(&parser, separator);
  size_t length = 0;
  while (!found.is_complete && length < text.size()) {
    const absl::string_view line = FirstLine(text.substr(length));
    if (csv_parse(&parser, line.data(), line.size(), add_cell, end_record, &found) != line.size())
      return std::nullopt;
    length += line.size();
  }
  if (!found.is_complete && csv_fini(&parser, add_cell, end_record, &found) != 0)
    return std::nullopt;
  return length;
}

}  // namespace

absl::Status ForEachCsvRecord(absl::string_view text, char separator,
                              absl::FunctionRef<absl::Status(const CsvRecord&)> visit) {
  CsvRecord record{.line = 1};
  while (!text.empty()) {
    // A stray quote must not swallow the lines that follow, so it counts only within its own.
    std::optional<size_t> length = ParseRecord(text, separator, /*is_strict=*/true, record.cells);
    if (!length)
      length = ParseRecord(FirstLine(text), separator, /*is_strict=*/false, record.cells);
    if (!length) return Exhausted("there is no memory for line ", record.line);
    record.text = text.substr(0, *length);
    if (separator == ' ') std::erase(record.cells, "");
    if (!std::ranges::all_of(record.cells, &std::string::empty))
      OCULA_RETURN_IF_ERROR(visit(record));
    for (absl::string_view rest = record.text; !rest.empty();
         rest.remove_prefix(FirstLine(rest).size()))
      ++record.line;
    text.remove_prefix(*length);
  }
  return absl::OkStatus();
}

}  // namespace ocula::cli
