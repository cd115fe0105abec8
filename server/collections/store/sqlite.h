// SQLite's C interface, with ownership and statuses.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "server/collections/store/sql.h"

struct sqlite3;
struct sqlite3_stmt;

namespace ocula::server::sqlite {

absl::Status DiskIsFull(const std::filesystem::path& file);

// For one thread at a time.
class Connection {
 public:
  // Creates the file if it is missing.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const std::filesystem::path& file);

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  Connection(sqlite3* database, std::filesystem::path file)
      : database_(database), file_(std::move(file)) {}
  ~Connection();

  // Runs one statement, which is prepared once, and gives `visit` each row.
  absl::Status Run(std::string_view sql, sql::Parameters parameters = {},
                   const sql::Visitor& visit = nullptr);
  // The first column of a statement's last row, or 0.
  absl::StatusOr<int64_t> RunForInteger(std::string_view sql);
  absl::Status RunScript(const char* sql);
  // SQLite opens a file so if it may not write to it, and never tries again.
  bool is_read_only() const;
  // Has the disk set aside this much for the main file, so that a checkpoint needs no more.
  absl::Status Allocate(int64_t bytes);
  // Ends the open transaction, if there is one. False if it is still open.
  bool RollBack();

 private:
  absl::Status Explain(int code) const;

  sqlite3* const database_;
  const std::filesystem::path file_;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace ocula::server::sqlite
