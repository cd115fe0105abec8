// A model's matrix as nine columns of a table.
#pragma once

#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/io/table.h"
#include "ocula/feature_options.h"

namespace ocula::cli {

// `columns`, and then m11 to m33.
inline std::vector<Table::Column> WithMatrixColumns(std::vector<Table::Column> columns) {
  for (int entry = 0; entry < 9; ++entry)
    columns.push_back({absl::StrCat("m", entry / 3 + 1, entry % 3 + 1), ElementType::kFloat32});
  return columns;
}

// They are NaN if there is no model.
inline std::vector<Table::Cell> WithMatrixCells(std::vector<Table::Cell> cells,
                                                const std::optional<Matrix>& matrix) {
  for (size_t entry = 0; entry < 9; ++entry) cells.emplace_back(matrix ? (*matrix)[entry] : NAN);
  return cells;
}

}  // namespace ocula::cli
