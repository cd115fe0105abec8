#include <limits>

#include "common/status.h"
#include "server/collections/store/drivers.h"
#include "server/collections/store/migration.h"
#include "server/collections/store/sqlite.h"
#include "server/collections/store/sqlite_folder.h"

namespace ocula::server {
namespace {

constexpr int64_t kApplicationId = 0x4F63756C;  // "Ocul"
constexpr int64_t kPageBytes = 16384;
constexpr sql::Dialect kDialect = {"INTEGER", "TEXT",   "BLOB",
                                   "x''",     "STRICT", "STRICT, WITHOUT ROWID"};

// Deleting overwrites nothing, and does not cascade, so it needs next to no free space.
constexpr const char* kSettings = R"sql(
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = OFF;
PRAGMA secure_delete = OFF;
PRAGMA journal_size_limit = 67108864;
)sql";

class SqliteSession final : public sql::Session {
 public:
  // The caller has the folder's mutex.
  static absl::StatusOr<std::unique_ptr<sql::Session>> Open(
      const std::shared_ptr<sqlite::Folder>& folder) {
    OCULA_ASSIGN_OR_RETURN(const FileDescriptor lock, folder->Prepare());
    auto session = std::make_unique<SqliteSession>(folder);
    OCULA_ASSIGN_OR_RETURN(session->connection_, sqlite::Connection::Open(folder->file()));
    OCULA_RETURN_IF_ERROR(session->SetUp());
    session->files_ = folder->NoteConnection();
    return session;
  }

  explicit SqliteSession(std::shared_ptr<sqlite::Folder> folder) : folder_(std::move(folder)) {}
  SqliteSession(const SqliteSession&) = delete;
  SqliteSession& operator=(const SqliteSession&) = delete;
  ~SqliteSession() override {
    if (files_ == nullptr) return;
    const std::lock_guard lock(folder_->mutex);
    connection_.reset();
    files_.reset();
  }

  absl::StatusOr<int64_t> BeginReading() override {
    OCULA_RETURN_IF_ERROR(Begin("BEGIN"));
    // Restoring a backup into the file changes it.
    OCULA_ASSIGN_OR_RETURN(const int64_t schema,
                           connection_->RunForInteger("PRAGMA schema_version"));
    return schema + (files_->serial() << 32);
  }
  absl::Status BeginWriting(std::span<const std::string> /*subjects*/) override {
    if (!connection_->is_read_only()) return Begin("BEGIN IMMEDIATE");
    return absl::FailedPreconditionError(
        absl::StrCat(folder_->file().string(), " is read-only (see --data_dir)"));
  }
  absl::Status Run(std::string_view sql, sql::Parameters parameters,
                   const sql::Visitor& visit) override {
    return connection_->Run(sql, parameters, visit);
  }

  absl::StatusOr<bool> Shrink(int64_t pages) override {
    OCULA_ASSIGN_OR_RETURN(const int64_t free, connection_->RunForInteger("PRAGMA freelist_count"));
    has_shrunk_ = free > 0;
    OCULA_RETURN_IF_ERROR(connection_->Run(absl::StrCat("PRAGMA incremental_vacuum(", pages, ")")));
    return free > pages;
  }

  // A log that could not be moved into the file could never be reused.
  absl::Status KeepRoomToDelete() override {
    OCULA_RETURN_IF_ERROR(folder_->KeepReserve());
    OCULA_ASSIGN_OR_RETURN(const int64_t pages, connection_->RunForInteger("PRAGMA page_count"));
    return connection_->Allocate(pages * kPageBytes);
  }

  void UseRoomToDelete() override {
    folder_->ReleaseReserve();
    Checkpoint();
  }

  absl::Status Commit() override {
    OCULA_RETURN_IF_ERROR(connection_->Run("COMMIT"));
    if (std::exchange(has_shrunk_, false)) Checkpoint();
    return files_->Check();
  }
  bool RollBack() override { return connection_->RollBack() && files_->Check().ok(); }

 private:
  absl::Status SetUp() {
    OCULA_ASSIGN_OR_RETURN(const int64_t version, ReadFormat());
    if (version == 0) {
      OCULA_RETURN_IF_ERROR(connection_->RunScript(
          absl::StrCat("PRAGMA page_size = ", kPageBytes, "; PRAGMA auto_vacuum = INCREMENTAL")
              .c_str()));
    }
    OCULA_RETURN_IF_ERROR(connection_->RunScript(kSettings));
    if (version == sql::kFormatVersion) return ReadFormat().status();  // That opens the log.
    if (version > 0) folder_->Announce(sql::Migrating(folder_->file().string(), version));
    for (sql::ImageSet unreadable;;) {
      const size_t known = unreadable.size();
      absl::Status migrated = MigrateFrom(version, unreadable);
      if (unreadable.size() == known || !connection_->RollBack()) return migrated;
    }
  }

  absl::Status MigrateFrom(int64_t version, sql::ImageSet& unreadable) {
    OCULA_RETURN_IF_ERROR(connection_->Run("BEGIN IMMEDIATE"));
    OCULA_RETURN_IF_ERROR(sql::Migrate(*this, kDialect, version, unreadable));
    return connection_->RunScript(absl::StrCat("PRAGMA application_id = ", kApplicationId,
                                               "; PRAGMA user_version = ", sql::kFormatVersion,
                                               "; COMMIT")
                                      .c_str());
  }

  absl::Status Begin(std::string_view sql) {
    OCULA_RETURN_IF_ERROR(files_->Check());
    OCULA_RETURN_IF_ERROR(connection_->Run(sql));
    // A newer server that shares the file may have migrated it. Reading also fixes the snapshot.
    OCULA_ASSIGN_OR_RETURN(const int64_t version, ReadFormat());
    if (version == sql::kFormatVersion) return absl::OkStatus();
    return Unavailable(kDatabaseUnreachable, "an older backup has been restored into the database");
  }

  // It waits for no reader, and one that fails only leaves the log as it is.
  void Checkpoint() { connection_->Run("PRAGMA wal_checkpoint(PASSIVE)").IgnoreError(); }

  // 0 if the file is still empty.
  absl::StatusOr<int64_t> ReadFormat() {
    const std::string file = folder_->file();
    OCULA_ASSIGN_OR_RETURN(const int64_t version,
                           connection_->RunForInteger("PRAGMA user_version"));
    OCULA_ASSIGN_OR_RETURN(const int64_t application,
                           connection_->RunForInteger("PRAGMA application_id"));
    if (version > sql::kFormatVersion) return sql::NewerFormat(file, version, "--data_dir");
    if (application == kApplicationId && version > 0) return version;
    OCULA_ASSIGN_OR_RETURN(const int64_t tables,
                           connection_->RunForInteger("SELECT count(*) FROM sqlite_schema"));
    if (tables == 0) return 0;
    return absl::FailedPreconditionError(
        absl::StrCat(file, " is not Ocula's database; use another --data_dir"));
  }

  const std::shared_ptr<sqlite::Folder> folder_;
  std::unique_ptr<sqlite::Connection> connection_;
  std::shared_ptr<const sqlite::OpenFiles> files_;  // Null until it is set up.
  bool has_shrunk_ = false;
};

absl::StatusOr<std::unique_ptr<sql::Session>> Connect(
    const std::shared_ptr<sqlite::Folder>& folder) {
  const std::lock_guard lock(folder->mutex);
  absl::StatusOr<std::unique_ptr<sql::Session>> session = SqliteSession::Open(folder);
  if (!absl::IsResourceExhausted(session.status())) return session;
  folder->ReleaseReserve();
  return SqliteSession::Open(folder);
}

}  // namespace

sql::Driver SqliteDriver(const std::filesystem::path& folder, const sql::Announce& announce) {
  return {.connect = std::bind_front(Connect, std::make_shared<sqlite::Folder>(folder, announce)),
          .max_readers = std::numeric_limits<int>::max(),
          .has_one_writer = true};
}

}  // namespace ocula::server
