// The SQLite file of collections: its format, and transactions on it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "server/store/sqlite.h"

namespace ocula::server {

// Connections are opened when needed, so a folder that cannot be used now may work later.
// Thread-safe.
class Database {
 public:
  // A connection inside a transaction, which is rolled back when this goes.
  using Transaction = std::unique_ptr<sqlite::Connection, std::function<void(sqlite::Connection*)>>;

  explicit Database(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // It sees the data as they are now, for as long as it lasts, and holds no writer up.
  absl::StatusOr<Transaction> Read() { return Begin("BEGIN"); }
  // Commits, to the disk, unless `change` fails.
  absl::Status Write(const std::function<absl::Status(sqlite::Connection&)>& change);

 private:
  absl::StatusOr<Transaction> Begin(std::string_view sql);
  absl::StatusOr<std::unique_ptr<sqlite::Connection>> Connect();
  // False if the file is still empty.
  absl::StatusOr<bool> CheckFormat(sqlite::Connection& connection) const;
  std::filesystem::path file() const { return folder_ / "collections.sqlite3"; }

  const std::filesystem::path folder_;
  std::mutex writing_;  // Kinder than SQLite's own lock, which waiters poll.
  std::mutex mutex_;
  std::vector<std::unique_ptr<sqlite::Connection>> idle_;
};

}  // namespace ocula::server
