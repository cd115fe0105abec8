// Results as rows, in CSV, JSON or a structured .npy array.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "ocula/tensor.h"

namespace ocula::cli {

enum class TableFormat { kCsv = 1, kJson, kNpy };

// Where a table goes. With no path it is printed.
struct TableOutput {
  Path path;
  std::optional<TableFormat> format;

  // Adds --output and --format.
  void AddOptionsTo(
      const Command& command,
      const std::string& help = "A .csv, .json or .npy file; by default it is printed");
};

// Not thread-safe.
class Table {
 public:
  struct Column {
    std::string name;
    // int32, int64, float32 or float64. Unset for text, which .npy files leave out.
    std::optional<ElementType> type;
  };
  // A number that its column's type can hold; or text or nothing, in a column of text.
  using Cell = std::variant<std::monostate, int32_t, int64_t, float, double, std::string>;

  // Checks the output's name, so make it before any work is done.
  static absl::StatusOr<Table> Make(const TableOutput& output, std::vector<Column> columns);

  TableFormat format() const { return format_; }
  int64_t rows() const { return rows_; }

  void Add(std::span<const Cell> row);
  void Add(std::initializer_list<Cell> row) { Add(std::span(row)); }
  // Prints the rows so far, unless they are for a file.
  void Flush();
  // Ends the table. A file is written only now, whole.
  absl::Status Finish();
  // Returns `work`'s error, or else its own. Rows are kept even after a failure, but a table with
  // none then replaces no file.
  absl::Status FinishAfter(absl::Status work);

 private:
  Table(Path path, TableFormat format, std::vector<Column> columns);

  void AddCsv(std::span<const Cell> row);
  void AddJson(std::span<const Cell> row);
  void AddNpy(std::span<const Cell> row);
  std::string NpyHeader() const;

  Path path_;
  TableFormat format_;
  std::vector<Column> columns_;
  bool for_terminal_;
  int64_t rows_ = 0;
  std::string unwritten_;
};

}  // namespace ocula::cli
