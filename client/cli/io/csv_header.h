// Finding a table's columns by their names. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/io/csv_records.h"

namespace ocula::cli {

// The columns that are wanted of a table.
struct TableForm {
  // What a header may call each, in lower case and without spaces or underscores. Errors use the
  // first name. Without a header, the table has just these columns, in this order.
  std::vector<std::vector<std::string>> columns;
  // Names that show that a header means other columns than those.
  std::vector<std::string> other_names;
  // What a cell must be, for errors.
  std::string cell_form;
  bool is_whole = false;  // Whether numbers must fit int32.
  // Optional. Gives the value of a cell that is a label. A whole number is not one, unless the
  // header calls a column a label.
  std::function<std::optional<double>(const std::string&)> look_up;
};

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
