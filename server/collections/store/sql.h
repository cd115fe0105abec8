// What the store needs of a database. Statements are in the SQL that SQLite and PostgreSQL share,
// and values only ever reach them as the parameters $1, $2 and so on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/statusor.h"

namespace ocula::server::sql {

using Blob = std::span<const std::byte>;
// It only views its text or bytes. Only integers can be null.
using Value = std::variant<std::nullptr_t, int64_t, std::string_view, Blob>;
using Parameters = std::initializer_list<Value>;

// Good until the visitor that was given it returns.
class Row {
 public:
  virtual ~Row() = default;

  virtual bool IsNull(int column) const = 0;
  // 0 for null.
  virtual int64_t Int64(int column) const = 0;
  virtual std::string_view Bytes(int column) const = 0;

  int Int(int column) const { return static_cast<int>(Int64(column)); }
  std::string Text(int column) const { return std::string(Bytes(column)); }
};

using Visitor = std::function<void(const Row&)>;

// A connection to a database that has the tables. For one thread at a time. A transaction refuses
// to begin unless they are still in this version's format.
class Session {
 public:
  virtual ~Session() = default;

  // Sees the data as they are now, and holds no writer up. Returns a number that changes whenever
  // the database may have gone back in time, as by a restore or a failover.
  virtual absl::StatusOr<int64_t> BeginReading() = 0;
  // Takes its turn among the writers, in any process, that name one of the same subjects, and sees
  // all that they wrote.
  virtual absl::Status BeginWriting(std::span<const std::string> subjects) = 0;

  // Gives `visit` each row. Without one it need not wait, and its error may be a later call's.
  virtual absl::Status Run(std::string_view sql, Parameters parameters = {},
                           const Visitor& visit = nullptr) = 0;
  // While writing, gives up to so many free pages back to the system. Returns whether more are
  // left.
  virtual absl::StatusOr<bool> Shrink(int64_t /*pages*/) { return false; }
  // Before committing a write that adds: fails unless deleting would still have room afterwards.
  virtual absl::Status KeepRoomToDelete() { return absl::OkStatus(); }
  // Between transactions, on a full disk: lets the next one have that room.
  virtual void UseRoomToDelete() {}

  virtual absl::Status Commit() = 0;
  // Ends the open transaction, if there is one. False if the session is of no further use.
  virtual bool RollBack() = 0;
};

// For what an operator should know, and no caller need. It must be thread-safe.
using Announce = std::function<void(const std::string&)>;

struct Driver {
  // Makes the tables, or brings them to this format. Thread-safe.
  std::function<absl::StatusOr<std::unique_ptr<Session>>()> connect;
  // How many sessions may be reading at once.
  int max_readers = 0;
  // Whether every writer waits for every other, whatever their subjects.
  bool has_one_writer = false;
};

}  // namespace ocula::server::sql
