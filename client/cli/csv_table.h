// Tables as people, NumPy and spreadsheets write them. Thread-safe.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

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

TableForm RectangleForm();
TableForm PointForm();
TableForm PairForm();

struct TableValues {
  std::vector<double> values;  // The rows, one after another.
  int rows_commented_out = 0;  // Comments that look like rows.
};

bool FitsInt32(double value);

// Cells are parted by commas, semicolons, tabs, bars or spaces. A header, which may be a comment,
// finds the columns among any others, and may have a title above it. Every other line is a row, a
// blank, a comment after #, or an error that names it.
absl::StatusOr<TableValues> ParseTable(absl::string_view text, const TableForm& form);

}  // namespace ocula::cli
