#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "common/fair_share.h"
#include "server/collections/store/sql.h"

namespace ocula::server {

// Transactions on a pool of sessions. They are opened when needed, so a database that cannot be
// used now may work later. While it is unreachable, one caller at a time waits to find out whether
// it is back, and the others fail at once. Thread-safe.
class Database {
 public:
  // A session inside a transaction, which is rolled back when this goes.
  using Transaction = std::unique_ptr<sql::Session, std::function<void(sql::Session*)>>;
  using Change = std::function<absl::Status(sql::Session&)>;
  struct Reading {
    Transaction transaction;
    int64_t epoch = 0;  // From BeginReading().
  };

  explicit Database(sql::Driver driver) : driver_(std::move(driver)) {}

  absl::StatusOr<Reading> Read(Caller caller = {});
  // These two commit, durably, unless `change` fails. Writers that overlap must give their common
  // subjects in the same order. The first leaves room on the disk for the second, whose `change`
  // may run twice.
  absl::Status Add(const std::vector<std::string>& subjects, const Change& change);
  absl::Status Free(const std::vector<std::string>& subjects, const Change& change);

  // Whether a write has run out of room, since the last that added anything.
  bool was_full() const { return was_full_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::StatusOr<std::unique_ptr<sql::Session>> Begin(
      const std::function<absl::Status(sql::Session&)>& begin);
  absl::StatusOr<std::unique_ptr<sql::Session>> Connect();
  std::unique_ptr<sql::Session> TakeIdle();
  void GiveBack(std::unique_ptr<sql::Session> session);
  void DropIdle();
  absl::Status AddReader(Caller caller);
  void RemoveReader(Caller caller);
  absl::Status Write(const std::vector<std::string>& subjects, const Change& change,
                     bool is_freeing);

  const sql::Driver driver_;
  std::mutex only_writer_;  // Kinder than SQLite's own lock, which waiters poll.
  std::atomic<bool> was_full_ = false;

  std::mutex mutex_;
  std::vector<std::unique_ptr<sql::Session>> idle_;
  FairShare readers_;
  std::condition_variable reader_left_;
  absl::Status outage_;
  Clock::time_point next_attempt_;
};

}  // namespace ocula::server
