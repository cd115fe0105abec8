#include "client/cli/io/table.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "client/cli/io/output_files.h"
#include "client/cli/io/printing.h"
#include "common/codecs/codecs.h"
#include "common/file_io.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

absl::StatusOr<TableFormat> FormatOf(const TableOutput& output) {
  if (output.format) return *output.format;
  if (output.path.empty() || HasExtension(output.path, ".csv")) return TableFormat::kCsv;
  if (HasExtension(output.path, ".json")) return TableFormat::kJson;
  if (HasExtension(output.path, ".npy")) return TableFormat::kNpy;
  return Invalid("cannot write ", output.path.string(),
                 ": the name must end in .csv, .json or .npy");
}

// Calls `use` if the cell holds a number.
template <typename Use>
void WithNumber(const Table::Cell& cell, const Use& use) {
  std::visit(
      [&]<typename T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) use(value);
      },
      cell);
}

// The fewest digits that read back as the same number.
template <typename Number>
void AppendNumber(Number number, std::string& text) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

// Only ASCII, so that it is safe on a terminal too.
std::string JsonText(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

}  // namespace

void TableOutput::AddOptionsTo(const Command& command, const std::string& help) {
  command.Add("-o,--output", path, help);
  command.AddChoice<TableFormat>("--format", format, {"csv", "json"},
                                 "By default, that of the file's name, or csv");
}

absl::StatusOr<Table> Table::Make(const TableOutput& output, std::vector<Column> columns) {
  OCULA_ASSIGN_OR_RETURN(const TableFormat format, FormatOf(output));
  OCULA_RETURN_IF_ERROR(CheckFolderOf(output.path));
  return Table(output.path, format, std::move(columns));
}

Table::Table(Path path, TableFormat format, std::vector<Column> columns)
    : path_(std::move(path)),
      format_(format),
      columns_(std::move(columns)),
      for_terminal_(path_.empty() && isatty(STDOUT_FILENO) != 0) {
  if (format_ == TableFormat::kJson) unwritten_ += '[';
  if (format_ != TableFormat::kCsv) return;
  for (const Column& column : columns_) absl::StrAppend(&unwritten_, column.name, ",");
  unwritten_.back() = '\n';
}

void Table::Add(std::span<const Cell> row) {
  constexpr size_t kPrintedBytes = 1 << 16;
  if (format_ == TableFormat::kCsv) AddCsv(row);
  if (format_ == TableFormat::kJson) AddJson(row);
  if (format_ == TableFormat::kNpy) AddNpy(row);
  ++rows_;
  if (unwritten_.size() >= kPrintedBytes) Flush();
}

void Table::AddCsv(std::span<const Cell> row) {
  for (const Cell& cell : row) {
    WithNumber(cell, [&](auto number) { AppendNumber(number, unwritten_); });
    if (const auto* text = std::get_if<std::string>(&cell)) {
      unwritten_ += for_terminal_ ? TerminalText(CsvText(*text)) : CsvText(*text);
    }
    unwritten_ += ',';
  }
  unwritten_.back() = '\n';
}

void Table::AddJson(std::span<const Cell> row) {
  unwritten_ += rows_ == 0 ? "\n{" : ",\n{";
  for (size_t i = 0; i < row.size(); ++i) {
    std::string value;
    WithNumber(row[i], [&](auto number) {
      if (std::isfinite(number)) AppendNumber(number, value);  // JSON has no others.
    });
    if (const auto* text = std::get_if<std::string>(&row[i])) value = JsonText(*text);
    absl::StrAppend(&unwritten_, i == 0 ? "\"" : ", \"", columns_[i].name,
                    "\": ", value.empty() ? "null" : value);
  }
  unwritten_ += '}';
}

void Table::AddNpy(std::span<const Cell> row) {
  using enum ElementType;
  const auto append = [&](auto number) {
    unwritten_.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (size_t i = 0; i < row.size(); ++i) {
    const std::optional<ElementType> type = columns_[i].type;
    WithNumber(row[i], [&](auto number) {
      if (type == kInt32) append(static_cast<int32_t>(number));
      if (type == kInt64) append(static_cast<int64_t>(number));
      if (type == kFloat32) append(static_cast<float>(number));
      if (type == kFloat64) append(static_cast<double>(number));
    });
  }
}

std::string Table::NpyHeader() const {
  std::vector<std::string> fields;
  for (const auto& [name, type] : columns_) {
    if (type) fields.push_back(absl::StrCat("('", name, "', ", codecs::NpyType(*type), ")"));
  }
  return codecs::NpyHeader(absl::StrCat("[", absl::StrJoin(fields, ", "), "]"), {rows_});
}

void Table::Flush() {
  if (!path_.empty()) return;
  std::cout << unwritten_ << std::flush;
  unwritten_.clear();
}

absl::Status Table::Finish() {
  if (format_ == TableFormat::kJson) unwritten_ += "\n]\n";
  if (format_ == TableFormat::kNpy) unwritten_.insert(0, NpyHeader());
  Flush();
  return path_.empty() ? absl::OkStatus() : WriteFile(path_, unwritten_);
}

absl::Status Table::FinishAfter(absl::Status work) {
  if (work.ok() || rows_ > 0) work.Update(Finish());
  return work;
}

}  // namespace ocula::cli
