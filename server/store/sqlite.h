// SQLite's C interface, with ownership and statuses. Values only ever reach SQL as parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>

#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace ocula::server::sqlite {

using Blob = std::span<const std::byte>;
// It only views its text or bytes.
using Value = std::variant<std::nullptr_t, int64_t, std::string_view, Blob>;

// Good until the visitor that was given it returns.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const;
  int64_t Int64(int column) const;
  int Int(int column) const;
  std::string Text(int column) const;
  Blob Bytes(int column) const;

 private:
  sqlite3_stmt* statement_;
};

// For one thread at a time.
class Connection {
 public:
  using Visitor = std::function<void(const Row&)>;

  // Creates the file if it is missing.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::filesystem::path& file);

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  Connection(sqlite3* database, std::filesystem::path file)
      : database_(database), file_(std::move(file)) {}
  ~Connection();

  // Runs one statement, which is prepared once, and gives `visit` each row.
  absl::Status Run(std::string_view sql, std::initializer_list<Value> parameters = {},
                   const Visitor& visit = nullptr);
  // The first column of a statement's last row, or 0.
  absl::StatusOr<int64_t> RunForInteger(std::string_view sql);
  absl::Status RunScript(const char* sql);
  // Ends the open transaction, if there is one. False if it is still open.
  bool RollBack();

 private:
  absl::Status Explain(int code) const;

  sqlite3* const database_;
  const std::filesystem::path file_;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace ocula::server::sqlite
