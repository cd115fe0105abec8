#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

#include "server/rpc/quotas.h"

namespace ocula::server {

// A request of undeclared size may be the largest, so only a few are read at once. Callers share
// those turns, and the places in the queue for them. Thread-safe. It must outlive its leases.
class ReadTurns {
 public:
  using OnTurn = std::function<void(absl::StatusOr<Lease>)>;

  explicit ReadTurns(const QuotaLimits& limits);

  // Calls `on_turn` once, which may be here and now: with the turn, or with overload.
  void Await(Caller caller, OnTurn on_turn);
  int64_t waiting() const;

 private:
  struct Waiter {
    Caller caller;
    OnTurn on_turn;
  };

  // These unlock before they call a waiter.
  void StartNext(std::unique_lock<std::mutex>& lock);
  void RefuseNewestOf(Caller caller, std::unique_lock<std::mutex>& lock);

  const int64_t max_turns_;
  const int64_t max_waiting_;

  mutable std::mutex mutex_;
  FairShare turns_;
  FairShare places_;
  std::list<Waiter> waiting_;
};

}  // namespace ocula::server
