// Finding a table's columns by their names. Thread-safe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/csv_records.h"
#include "client/cli/csv_table.h"

namespace ocula::cli {

// Where the wanted columns are among a row's cells.
struct ColumnLayout {
  size_t cells = 0;
  std::vector<size_t> places;
  bool has_labels = false;  // Whether their names end in "label".
};

// What a line would mean as a header.
struct Header {
  // If it names every column once, the rows that it may describe, with the likeliest first.
  std::vector<ColumnLayout> layouts;
  // Otherwise, if it has some of the names, why it will not do for rows of these lengths.
  std::string fault;
  std::vector<size_t> lengths;
};

Header ReadHeader(const CsvRecord& record, const TableForm& form);

// The runs of characters between any separators, brackets and #.
std::vector<std::string> WordsOf(absl::string_view text);

}  // namespace ocula::cli
