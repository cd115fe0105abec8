#include "common/status.h"
#include "server/collections/store/drivers.h"
#include "server/collections/store/migration.h"
#include "server/collections/store/postgres.h"

namespace ocula::server {
namespace {

// With its writers, three replicas then fit in PostgreSQL's default of 100 connections.
constexpr int kMaxReaders = 24;
constexpr sql::Dialect kDialect = {"bigint", "bytea", "bytea", "''", "", ""};

// Settings last for one transaction, so a pooler may share the connection between them. Every query
// has an index that suits it, even while the statistics say that a new collection is empty.
constexpr const char* kSettings = R"sql(
SELECT set_config('search_path', 'ocula', true), set_config('enable_seqscan', 'off', true),
  set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true))sql";

// A replica that freezes or vanishes must not keep its turn, and a commit must reach the disk.
constexpr const char* kWriterSettings = R"sql(
SELECT set_config('idle_in_transaction_session_timeout', '10s', true),
  set_config('tcp_keepalives_idle', '5', true), set_config('tcp_keepalives_interval', '2', true),
  set_config('tcp_keepalives_count', '3', true), set_config('lock_timeout', '30s', true),
  set_config('synchronous_commit',
    coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true))sql";

// A failover or a recovery starts another server, and a restore makes the table again.
constexpr const char* kFormatAndEpoch = R"sql(
SELECT version, tableoid::bigint + (extract(epoch FROM pg_postmaster_start_time()) * 1e6)::bigint
FROM format)sql";

constexpr const char* kLock = R"sql(
SELECT pg_advisory_xact_lock(('x' || left(encode(sha256('ocula' || $1), 'hex'), 16))::bit(64)::bigint)
)sql";

constexpr const char* kInventory = R"sql(
SELECT count(*), count(tablename), count(*) FILTER (WHERE tablename = 'format')
FROM pg_namespace LEFT JOIN pg_tables ON schemaname = nspname WHERE nspname = 'ocula')sql";

class PostgresSession final : public sql::Session {
 public:
  explicit PostgresSession(std::unique_ptr<postgres::Connection> connection)
      : connection_(std::move(connection)) {}

  absl::Status SetUp(const sql::Announce& announce) {
    OCULA_ASSIGN_OR_RETURN(Contents contents, Inspect());
    if (contents == Contents::kTables) {
      OCULA_ASSIGN_OR_RETURN(const int64_t version, ReadVersion());
      if (!IsOlder(version)) return absl::OkStatus();
    }
    // Replicas that start together take turns, and only the first finds nothing.
    OCULA_RETURN_IF_ERROR(BeginWriter());
    OCULA_RETURN_IF_ERROR(TakeTurn(""));
    OCULA_ASSIGN_OR_RETURN(contents, Inspect());
    if (contents == Contents::kNothing) {
      OCULA_RETURN_IF_ERROR(connection_->Send("CREATE SCHEMA ocula"));
    }
    OCULA_RETURN_IF_ERROR(contents == Contents::kTables ? Upgrade(announce) : MakeTables());
    return Commit();
  }

  absl::StatusOr<int64_t> BeginReading() override {
    OCULA_RETURN_IF_ERROR(Begin("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"));
    return CheckFormat();
  }

  absl::Status BeginWriting(std::span<const std::string> subjects) override {
    OCULA_RETURN_IF_ERROR(BeginWriter());
    OCULA_RETURN_IF_ERROR(CheckFormat().status());
    for (const std::string& subject : subjects) OCULA_RETURN_IF_ERROR(TakeTurn(subject));
    return absl::OkStatus();
  }

  absl::Status Run(std::string_view sql, sql::Parameters parameters,
                   const sql::Visitor& visit) override {
    return visit ? connection_->Await(sql, parameters, visit) : connection_->Send(sql, parameters);
  }
  absl::Status Commit() override { return connection_->Await("COMMIT"); }
  bool RollBack() override { return connection_->RollBack(); }

 private:
  enum class Contents : uint8_t { kNothing, kEmptySchema, kTables };

  absl::Status Begin(std::string_view sql) {
    connection_->set_may_be_slow(false);
    OCULA_RETURN_IF_ERROR(connection_->Send(sql));
    return connection_->Send(kSettings);
  }

  // At this level, each statement sees what was committed while the writer waited for its turn.
  absl::Status BeginWriter() {
    OCULA_RETURN_IF_ERROR(Begin("BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE"));
    return connection_->Send(kWriterSettings);
  }

  absl::Status TakeTurn(const std::string& subject) {
    connection_->set_may_be_slow(true);
    return connection_->Send(kLock, {subject});
  }

  // Returns the epoch.
  absl::StatusOr<int64_t> CheckFormat() {
    int64_t version = 0, epoch = 0;
    OCULA_RETURN_IF_ERROR(connection_->Await(kFormatAndEpoch, {}, [&](const sql::Row& row) {
      version = row.Int64(0);
      epoch = row.Int64(1);
    }));
    if (version == sql::kFormatVersion) return epoch;
    if (IsOlder(version))
      return Unavailable(kDatabaseUnreachable,
                         "an older backup has been restored into the database");
    if (version < sql::kFormatVersion) return postgres::Unusable("its table ocula.format is empty");
    return sql::NewerFormat("the database", version, "--database_url");
  }

  absl::StatusOr<Contents> Inspect() {
    bool has_schema = false, has_tables = false, has_format = false;
    OCULA_RETURN_IF_ERROR(connection_->Await(kInventory, {}, [&](const sql::Row& row) {
      has_schema = row.Int64(0) > 0;
      has_tables = row.Int64(1) > 0;
      has_format = row.Int64(2) > 0;
    }));
    if (has_format) return Contents::kTables;
    if (has_tables)
      return postgres::Unusable("its schema \"ocula\" has tables that are not Ocula's");
    return has_schema ? Contents::kEmptySchema : Contents::kNothing;
  }

  absl::Status MakeTables() {
    OCULA_RETURN_IF_ERROR(connection_->Send("CREATE TABLE format (version bigint PRIMARY KEY)"));
    OCULA_RETURN_IF_ERROR(connection_->Send("INSERT INTO format VALUES (0)"));
    return MigrateFrom(0);
  }

  static bool IsOlder(int64_t version) { return version > 0 && version < sql::kFormatVersion; }

  absl::StatusOr<int64_t> ReadVersion() {
    int64_t version = 0;
    OCULA_RETURN_IF_ERROR(connection_->Await("SELECT version FROM ocula.format", {},
                                             [&](const sql::Row& row) { version = row.Int64(0); }));
    return version;
  }

  absl::Status Upgrade(const sql::Announce& announce) {
    OCULA_ASSIGN_OR_RETURN(const int64_t version, ReadVersion());
    if (!IsOlder(version)) return absl::OkStatus();
    announce(sql::Migrating("the database", version));
    // Every transaction reads it first, so older replicas finish theirs, and then begin no more.
    OCULA_RETURN_IF_ERROR(connection_->Send("LOCK TABLE format"));
    return MigrateFrom(version);
  }

  absl::Status MigrateFrom(int64_t version) {
    sql::ImageSet unreadable;
    OCULA_RETURN_IF_ERROR(sql::Migrate(*this, kDialect, version, unreadable));
    // Descriptors barely compress, and trying is slow.
    for (const char* table : {"parts", "keypoints"}) {
      OCULA_RETURN_IF_ERROR(connection_->Send(
          absl::StrCat("ALTER TABLE ", table, " ALTER data SET STORAGE EXTERNAL")));
    }
    return connection_->Send("UPDATE format SET version = $1", {sql::kFormatVersion});
  }

  const std::unique_ptr<postgres::Connection> connection_;
};

absl::StatusOr<std::unique_ptr<sql::Session>> Connect(
    const absl::StatusOr<postgres::Target>& target, const sql::Announce& announce) {
  OCULA_RETURN_IF_ERROR(target.status());
  OCULA_ASSIGN_OR_RETURN(auto connection, postgres::Connection::Open(*target));
  auto session = std::make_unique<PostgresSession>(std::move(connection));
  OCULA_RETURN_IF_ERROR(session->SetUp(announce));
  return session;
}

}  // namespace

sql::Driver PostgresDriver(const std::string& url, const sql::Announce& announce) {
  return {.connect = [target = postgres::Target::Parse(url),
                      announce] { return Connect(target, announce); },
          .max_readers = kMaxReaders};
}

}  // namespace ocula::server
