// Tables as people, NumPy and spreadsheets write them. Thread-safe.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/cli/io/csv_header.h"

namespace ocula::cli {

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
