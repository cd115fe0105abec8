// libpq's interface, with ownership, statuses, and a limit on every wait.
#pragma once

#include <cstdint>
#include <memory>

#include "server/collections/store/postgres_target.h"
#include "server/collections/store/sql.h"

struct pg_result;

namespace ocula::server::postgres {

// Statements are pipelined, so only those whose results are awaited cost a round trip. Integers are
// sent as bigint, and text as bytea. For one thread at a time.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Target& target);

  Connection(Target target, Handle handle)
      : target_(std::move(target)), handle_(std::move(handle)) {}

  // Sends a statement, and may wait for it. After one fails, those up to the next Await() are
  // skipped.
  absl::Status Send(std::string_view sql, sql::Parameters parameters = {});
  // Sends a statement and waits for everything. Returns the first error.
  absl::Status Await(std::string_view sql, sql::Parameters parameters = {},
                     const sql::Visitor& visit = nullptr);
  // Ends the open transaction, if there is one. False if the connection is broken.
  bool RollBack();

  // Silence breaks the connection after the target's patience, unless statements may be slow and
  // the server still answers others.
  void set_may_be_slow(bool may_be_slow) { may_be_slow_ = may_be_slow; }

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  absl::Status Enqueue(std::string_view sql, sql::Parameters parameters);
  absl::Status Synchronise();
  // Of the last statement, once all have run.
  absl::StatusOr<Result> Collect();
  // Moves some bytes in either direction.
  absl::Status TensorIo();
  absl::Status Break(absl::string_view cause);

  const Target target_;
  const Handle handle_;
  absl::Status broken_;
  bool may_be_slow_ = false;
  int64_t unawaited_bytes_ = 0;
  int unread_synchronisations_ = 0;
};

}  // namespace ocula::server::postgres
