#include "server/store/database.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "common/status.h"

namespace ocula::server {
namespace {

// A released format never changes. A new one gets the next number, and a migration.
constexpr int64_t kFormatVersion = 1;
constexpr int64_t kApplicationId = 0x4F63756C;  // "Ocul"
constexpr size_t kMaxIdleConnections = 16;

// Times are microseconds since 1970, and element types are the protocol's numbers. An image's rows
// are little-endian and packed, in parts that end at `end_row`. Removals are numbered in order, so
// that a reader can catch up.
constexpr const char* kSchema = R"sql(
CREATE TABLE collections (
  generation INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  create_time INTEGER NOT NULL,
  expire_time INTEGER,
  element_type INTEGER,
  length INTEGER NOT NULL DEFAULT 0,
  images INTEGER NOT NULL DEFAULT 0,
  wide_images INTEGER NOT NULL DEFAULT 0,
  row_count INTEGER NOT NULL DEFAULT 0,
  next_image INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX collections_by_expiry ON collections (expire_time);
CREATE TABLE images (
  generation INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
  image INTEGER NOT NULL,
  row_count INTEGER NOT NULL,
  kept_type INTEGER NOT NULL,
  label TEXT NOT NULL,
  PRIMARY KEY (generation, image)
) STRICT, WITHOUT ROWID;
CREATE TABLE parts (
  generation INTEGER NOT NULL,
  image INTEGER NOT NULL,
  end_row INTEGER NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (generation, image, end_row),
  FOREIGN KEY (generation, image) REFERENCES images ON DELETE CASCADE
) STRICT;
CREATE TABLE removals (
  generation INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
  ordinal INTEGER NOT NULL,
  image INTEGER NOT NULL,
  PRIMARY KEY (generation, ordinal)
) STRICT, WITHOUT ROWID;
CREATE TABLE writes (
  id TEXT PRIMARY KEY,
  digest BLOB NOT NULL,
  result INTEGER NOT NULL,
  time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX writes_by_time ON writes (time);
)sql";

// Deleting overwrites nothing, so it needs next to no free space.
constexpr const char* kSettings = R"sql(
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = OFF;
PRAGMA journal_size_limit = 67108864;
)sql";

}  // namespace

absl::StatusOr<bool> Database::CheckFormat(sqlite::Connection& connection) const {
  OCULA_ASSIGN_OR_RETURN(const int64_t version, connection.RunForInteger("PRAGMA user_version"));
  OCULA_ASSIGN_OR_RETURN(const int64_t application,
                         connection.RunForInteger("PRAGMA application_id"));
  if (application == kApplicationId && version == kFormatVersion) return true;
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        file().string(), " has format ", version,
        " from a newer version of Ocula, and this one (" OCULA_VERSION ") reads format ",
        kFormatVersion, "; it was left as it is, so upgrade, or use another --data_dir"));
  }
  OCULA_ASSIGN_OR_RETURN(const int64_t tables,
                         connection.RunForInteger("SELECT count(*) FROM sqlite_schema"));
  if (tables == 0) return false;
  return absl::FailedPreconditionError(
      absl::StrCat(file().string(), " is not Ocula's database; use another --data_dir"));
}

absl::StatusOr<std::unique_ptr<sqlite::Connection>> Database::Connect() {
  if (folder_.empty()) {
    return absl::FailedPreconditionError("collections need --data_dir, since HOME is not set");
  }
  if (std::error_code error; std::filesystem::create_directories(folder_, error), error) {
    return absl::FailedPreconditionError(absl::StrCat("cannot make the folder ", folder_.string(),
                                                      " (see --data_dir): ", error.message()));
  }
  // Of two connections that switch a new file to WAL at once, one would fail without waiting.
  const int folder = open(folder_.c_str(), O_RDONLY | O_CLOEXEC);
  const absl::Cleanup unlock = [folder] { close(folder); };
  flock(folder, LOCK_EX);

  OCULA_ASSIGN_OR_RETURN(auto connection, sqlite::Connection::Open(file()));
  OCULA_ASSIGN_OR_RETURN(const bool has_tables, CheckFormat(*connection));
  if (!has_tables) {
    OCULA_RETURN_IF_ERROR(connection->RunScript(
        absl::StrCat("PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; BEGIN;", kSchema,
                     "PRAGMA application_id = ", kApplicationId,
                     "; PRAGMA user_version = ", kFormatVersion, "; COMMIT")
            .c_str()));
  }
  OCULA_RETURN_IF_ERROR(connection->RunScript(kSettings));
  return connection;
}

absl::StatusOr<Database::Transaction> Database::Begin(std::string_view sql) {
  std::unique_ptr<sqlite::Connection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection == nullptr) {
    OCULA_ASSIGN_OR_RETURN(connection, Connect());
  }
  Transaction transaction(connection.release(), [this](sqlite::Connection* released) {
    std::unique_ptr<sqlite::Connection> used(released);
    if (!used->RollBack()) return;
    const std::lock_guard lock(mutex_);
    if (idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(used));
  });
  OCULA_RETURN_IF_ERROR(transaction->Run(sql));
  // A newer server that shares the file may have migrated it. Reading also fixes the snapshot.
  OCULA_RETURN_IF_ERROR(CheckFormat(*transaction).status());
  return transaction;
}

absl::Status Database::Write(const std::function<absl::Status(sqlite::Connection&)>& change) {
  const std::lock_guard lock(writing_);
  OCULA_ASSIGN_OR_RETURN(const Transaction transaction, Begin("BEGIN IMMEDIATE"));
  OCULA_RETURN_IF_ERROR(change(*transaction));
  return transaction->Run("COMMIT");
}

}  // namespace ocula::server
