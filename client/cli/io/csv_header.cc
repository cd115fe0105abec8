#include "client/cli/io/csv_header.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace ocula::cli {
namespace {

using Names = std::vector<std::string>;

// So that "# Top (px)" is "top".
std::string Folded(absl::string_view name) {
  std::string folded = absl::AsciiStrToLower(absl::StrReplaceAll(
      name.substr(0, name.find_first_of("([")), {{"#", ""}, {" ", ""}, {"_", ""}, {"-", ""}}));
  return std::string(absl::StripSuffix(folded, "px"));
}

bool Has(const Names& names, const std::string& cell) {
  return std::ranges::count(names, Folded(cell)) > 0;
}

// Each column takes the cell with the earliest of its names. If one has none or two, `fault` says
// so.
std::optional<ColumnLayout> LayoutOf(const Names& cells, const TableForm& form,
                                     std::string& fault) {
  ColumnLayout layout{cells.size()};
  for (const Names& names : form.columns) {
    const auto name = std::ranges::find_if(names, [&](const std::string& each) {
      return std::ranges::count(cells, each, Folded) > 0;
    });
    const auto count = name == names.end() ? 0 : std::ranges::count(cells, *name, Folded);
    if (count != 1) {
      fault = absl::StrCat("it has ", count == 0 ? "no column" : "more than one column", " for ",
                           names[0]);
      return std::nullopt;
    }
    layout.has_labels = name->ends_with("label");
    layout.places.push_back(std::ranges::find(cells, *name, Folded) - cells.begin());
  }
  return layout;
}

int64_t CountKnown(const Names& cells, const TableForm& form) {
  return std::ranges::count_if(cells, [&](const std::string& cell) {
    return Has(form.other_names, cell) ||
           std::ranges::any_of(form.columns, [&](const Names& names) { return Has(names, cell); });
  });
}

}  // namespace

std::vector<std::string> WordsOf(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(",;:|#\"'()[] \t\r\n"), absl::SkipEmpty());
}

Header ReadHeader(const CsvRecord& record, const TableForm& form) {
  Header header;
  Names cells = record.cells;
  while (cells.back().empty()) cells.pop_back();
  if (auto layout = LayoutOf(cells, form, header.fault)) header.layouts.push_back(*layout);
  const Names words = WordsOf(record.text);
  // NumPy writes its header as it is given, whatever parts the rows' cells.
  if (record.cells[0].starts_with('#')) {
    if (auto layout = LayoutOf(words, form, header.fault)) {
      header.layouts.push_back(*layout);
      // As in "# Columns: y, x, height, width".
      const auto [first, last] = std::ranges::minmax(layout->places);
      for (size_t& place : layout->places) place -= first;
      if (last - first + 1 == form.columns.size())
        header.layouts.push_back({form.columns.size(), layout->places});
    }
  }
  if (!header.layouts.empty()) {
    // The last columns may have no names.
    if (cells.size() < record.cells.size())
      header.layouts.push_back({record.cells.size(), header.layouts[0].places});
    return {header.layouts};
  }
  const int64_t known = std::max(CountKnown(record.cells, form), CountKnown(words, form));
  if (known < 2) return {};
  header.lengths = {record.cells.size(), words.size(), static_cast<size_t>(known)};
  return header;
}

}  // namespace ocula::cli
