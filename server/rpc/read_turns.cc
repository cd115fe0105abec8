#include "server/rpc/read_turns.h"

#include <algorithm>

#include "common/status.h"

namespace ocula::server {
namespace {

// A call that waits may have sent its whole flow-control window, which gRPC fits to the link.
constexpr int64_t kUsualWindowBytes = 4 << 20;
constexpr int64_t kLeastPlaces = 8;

}  // namespace

ReadTurns::ReadTurns(const QuotaLimits& limits)
    : max_turns_(std::max<int64_t>(limits.max_host_bytes / limits.max_message_bytes, 2)),
      max_waiting_(
          std::min<int64_t>(limits.max_waiting_reads,
                            std::max(limits.max_host_bytes / kUsualWindowBytes, kLeastPlaces))) {}

void ReadTurns::Await(Caller caller, OnTurn on_turn) {
  std::unique_lock lock(mutex_);
  const bool is_full = places_.total() >= max_waiting_;
  const Caller refused = is_full ? places_.WhoGivesWay(caller, 1).value_or(caller) : caller;
  waiting_.push_back({caller, std::move(on_turn)});
  places_.Add(caller, 1);
  if (turns_.MayTakeOne(caller, max_turns_)) return StartNext(lock);
  if (is_full) RefuseNewestOf(refused, lock);
}

void ReadTurns::StartNext(std::unique_lock<std::mutex>& lock) {
  const auto next = std::ranges::min_element(
      waiting_, {}, [this](const Waiter& each) { return turns_.LoadOf(each.caller); });
  if (next == waiting_.end() || !turns_.MayTakeOne(next->caller, max_turns_)) return;
  const Waiter waiter = std::move(*next);
  waiting_.erase(next);
  places_.Add(waiter.caller, -1);
  turns_.Add(waiter.caller, 1);
  lock.unlock();
  waiter.on_turn(Lease(this, [this, caller = waiter.caller](const void* /*turns*/) {
    std::unique_lock ending(mutex_);
    turns_.Add(caller, -1);
    StartNext(ending);
  }));
}

void ReadTurns::RefuseNewestOf(Caller caller, std::unique_lock<std::mutex>& lock) {
  const auto newest =
      std::ranges::find(waiting_.rbegin(), waiting_.rend(), caller, &Waiter::caller);
  const OnTurn on_turn = std::move(newest->on_turn);
  waiting_.erase(std::prev(newest.base()));
  places_.Add(caller, -1);
  lock.unlock();
  on_turn(Unavailable(kOverloaded, "too many requests of undeclared size are waiting to be read"));
}

int64_t ReadTurns::waiting() const {
  const std::lock_guard lock(mutex_);
  return places_.total();
}

}  // namespace ocula::server
