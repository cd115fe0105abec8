#include "server/collections/store/database.h"

#include <algorithm>

#include "common/status.h"

namespace ocula::server {
namespace {

constexpr size_t kMaxIdleSessions = 16;
// Longer than it takes the readers to notice an outage, which is then what a waiter reports.
constexpr std::chrono::seconds kLongestWaitToRead(10);
constexpr std::chrono::milliseconds kShortestPause(100);

bool IsUnreachable(const absl::Status& status) { return ReasonOf(status) == kDatabaseUnreachable; }

}  // namespace

absl::StatusOr<std::unique_ptr<sql::Session>> Database::Connect() {
  const Clock::time_point start = Clock::now();
  if (const std::lock_guard lock(mutex_); !outage_.ok()) {
    if (start < next_attempt_) return outage_;
    next_attempt_ = Clock::time_point::max();
  }
  absl::StatusOr<std::unique_ptr<sql::Session>> session = driver_.connect();
  const std::lock_guard lock(mutex_);
  outage_ = IsUnreachable(session.status()) ? session.status() : absl::OkStatus();
  // A database that is silent thus keeps one caller waiting for half of the time.
  const Clock::time_point end = Clock::now();
  next_attempt_ = end + std::max<Clock::duration>(end - start, kShortestPause);
  return session;
}

std::unique_ptr<sql::Session> Database::TakeIdle() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<sql::Session> session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

void Database::DropIdle() {
  std::vector<std::unique_ptr<sql::Session>> dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(idle_);
}

void Database::GiveBack(std::unique_ptr<sql::Session> session) {
  if (!session->RollBack()) return;
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMaxIdleSessions) idle_.push_back(std::move(session));
}

absl::StatusOr<std::unique_ptr<sql::Session>> Database::Begin(
    const std::function<absl::Status(sql::Session&)>& begin) {
  if (std::unique_ptr<sql::Session> session = TakeIdle()) {
    absl::Status begun = begin(*session);
    if (begun.ok()) return session;
    if (ReasonOf(begun) == kOverloaded) return begun;
    // The other sessions may have met the same restart, or a disk that was then read-only.
    DropIdle();
  }
  OCULA_ASSIGN_OR_RETURN(std::unique_ptr<sql::Session> session, Connect());
  OCULA_RETURN_IF_ERROR(begin(*session));
  return session;
}

absl::Status Database::AddReader(Caller caller) {
  // With its spares, this comes to the driver's limit.
  const int64_t limit = int64_t{driver_.max_readers} * 2 / 3;
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return readers_.MayTakeOne(caller, limit); };
  if (!reader_left_.wait_for(lock, kLongestWaitToRead, has_room)) {
    return Unavailable(kOverloaded, "the connections that read the database are busy");
  }
  readers_.Add(caller, 1);
  return absl::OkStatus();
}

void Database::RemoveReader(Caller caller) {
  const std::lock_guard lock(mutex_);
  readers_.Add(caller, -1);
  reader_left_.notify_all();
}

absl::StatusOr<Database::Reading> Database::Read(Caller caller) {
  OCULA_RETURN_IF_ERROR(AddReader(caller));
  int64_t epoch = 0;
  auto session = Begin([&](sql::Session& fresh) {
    OCULA_ASSIGN_OR_RETURN(epoch, fresh.BeginReading());
    return absl::OkStatus();
  });
  if (!session.ok()) {
    RemoveReader(caller);
    return session.status();
  }
  const auto finish = [this, caller](sql::Session* used) {
    GiveBack(std::unique_ptr<sql::Session>(used));
    RemoveReader(caller);
  };
  return Reading{{session->release(), finish}, epoch};
}

absl::Status Database::Write(const std::vector<std::string>& subjects, const Change& change,
                             bool is_freeing) {
  std::unique_lock turn(only_writer_, std::defer_lock);
  if (driver_.has_one_writer) turn.lock();
  OCULA_ASSIGN_OR_RETURN(std::unique_ptr<sql::Session> session,
                         Begin([&](sql::Session& fresh) { return fresh.BeginWriting(subjects); }));
  const auto commit = [&] {
    OCULA_RETURN_IF_ERROR(change(*session));
    if (!is_freeing) OCULA_RETURN_IF_ERROR(session->KeepRoomToDelete());
    return session->Commit();
  };
  absl::Status status = commit();
  if (absl::IsResourceExhausted(status)) was_full_ = true;
  if (status.ok() && !is_freeing) was_full_ = false;
  if (is_freeing && absl::IsResourceExhausted(status) && session->RollBack()) {
    session->UseRoomToDelete();
    status = session->BeginWriting(subjects);
    if (status.ok()) status = commit();
  }
  GiveBack(std::move(session));
  if (absl::IsFailedPrecondition(status)) DropIdle();
  return status;
}

absl::Status Database::Add(const std::vector<std::string>& subjects, const Change& change) {
  return Write(subjects, change, /*is_freeing=*/false);
}

absl::Status Database::Free(const std::vector<std::string>& subjects, const Change& change) {
  return Write(subjects, change, /*is_freeing=*/true);
}

}  // namespace ocula::server
