#include "server/collections/store/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "common/status.h"

namespace ocula::server::sqlite {
namespace {

// Another process's largest write should take less.
constexpr int kBusyMilliseconds = 30'000;

// A null pointer would bind NULL, so nothing is bound as an empty string.
int Bind(sqlite3_stmt* statement, int index, const sql::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *integer);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<sql::Blob>(&value)) {
    return sqlite3_bind_blob64(statement, index,
                               blob->empty() ? static_cast<const void*>("") : blob->data(),
                               blob->size(), SQLITE_STATIC);
  }
  return sqlite3_bind_null(statement, index);
}

class StatementRow final : public sql::Row {
 public:
  explicit StatementRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  int64_t Int64(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string_view Bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* const statement_;
};

}  // namespace

absl::Status DiskIsFull(const std::filesystem::path& file) {
  return Exhausted("the disk that holds ", file.string(),
                   " is full, so nothing was changed; free some space or delete a collection");
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const std::filesystem::path& file) {
  sqlite3* database = nullptr;
  const int code =
      sqlite3_open_v2(file.c_str(), &database,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto connection = std::make_unique<Connection>(database, file);
  OCULA_RETURN_IF_ERROR(connection->Explain(code));
  sqlite3_busy_timeout(database, kBusyMilliseconds);
  return connection;
}

Connection::~Connection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(database_);
}

absl::Status Connection::Explain(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return absl::OkStatus();
  // SQLite records no cause for an error in a commit, so the thread's own is the fallback.
  const int last_cause = errno;
  const int recorded = sqlite3_system_errno(database_);
  const bool is_from_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  const int cause = !is_from_system ? 0 : recorded != 0 ? recorded : last_cause;
  const std::string file = file_.string();
  if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
    return DiskIsFull(file_);
  const std::string detail = absl::StrCat(sqlite3_errmsg(database_), cause == 0 ? "" : ": ",
                                          cause == 0 ? "" : std::generic_category().message(cause));
  if (code == SQLITE_BUSY || code == SQLITE_LOCKED || code == SQLITE_PROTOCOL ||
      code == SQLITE_NOMEM) {
    return Unavailable(kOverloaded, absl::StrCat(file, " is busy: ", detail));
  }
  if (code == SQLITE_CORRUPT) {
    return absl::DataLossError(absl::StrCat(file, " is damaged: ", detail));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("cannot use ", file, " (see --data_dir): ", detail));
}

absl::Status Connection::Run(std::string_view sql, sql::Parameters parameters,
                             const sql::Visitor& visit) {
  auto prepared = statements_.find(sql);
  if (prepared == statements_.end()) {
    sqlite3_stmt* fresh = nullptr;
    OCULA_RETURN_IF_ERROR(
        Explain(sqlite3_prepare_v3(database_, sql.data(), static_cast<int>(sql.size()),
                                   SQLITE_PREPARE_PERSISTENT, &fresh, nullptr)));
    prepared = statements_.emplace(sql, fresh).first;
  }
  sqlite3_stmt* const statement = prepared->second;
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  int number = 0;
  for (const sql::Value& value : parameters) {
    const int index = sqlite3_bind_parameter_index(statement, absl::StrCat("$", ++number).c_str());
    OCULA_RETURN_IF_ERROR(Explain(Bind(statement, index, value)));
  }
  errno = 0;
  int code = sqlite3_step(statement);
  for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
    if (visit) visit(StatementRow(statement));
  }
  return Explain(code);
}

absl::StatusOr<int64_t> Connection::RunForInteger(std::string_view sql) {
  int64_t value = 0;
  OCULA_RETURN_IF_ERROR(Run(sql, {}, [&](const sql::Row& row) { value = row.Int64(0); }));
  return value;
}

absl::Status Connection::RunScript(const char* sql) {
  return Explain(sqlite3_exec(database_, sql, nullptr, nullptr, nullptr));
}

bool Connection::is_read_only() const { return sqlite3_db_readonly(database_, "main") == 1; }

absl::Status Connection::Allocate(int64_t bytes) {
  int chunk_bytes = 256 << 10;  // Without this, SQLite ignores the hint.
  sqlite3_file_control(database_, "main", SQLITE_FCNTL_CHUNK_SIZE, &chunk_bytes);
  sqlite3_int64 size = bytes;
  const int code = sqlite3_file_control(database_, "main", SQLITE_FCNTL_SIZE_HINT, &size);
  return code == SQLITE_OK ? absl::OkStatus() : DiskIsFull(file_);
}

bool Connection::RollBack() {
  return sqlite3_get_autocommit(database_) != 0 || Run("ROLLBACK").ok();
}

}  // namespace ocula::server::sqlite
