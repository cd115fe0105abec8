#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/synchronization/notification.h"
#include "server/rpc/call.h"

namespace ocula::server {

inline absl::Status IdleForTooLong() {
  return absl::CancelledError(
      "the caller took too long to send its request or read a reply (see --stream_idle_timeout)");
}

// Cancels calls that keep the server waiting for too long. A timer of gRPC's for each would wake
// two more threads on every call, so one thread looks now and then. Thread-safe. It must outlive
// its watches.
class IdleWatch {
 public:
  explicit IdleWatch(absl::Duration timeout) : timeout_(timeout), thread_([this] { Sweep(); }) {}
  IdleWatch(const IdleWatch&) = delete;
  IdleWatch& operator=(const IdleWatch&) = delete;
  ~IdleWatch();

  // The wait lasts until the last copy of the result goes.
  std::shared_ptr<const void> Watch(const std::shared_ptr<Call>& call);

 private:
  struct Wait {
    std::weak_ptr<Call> call;
    std::chrono::steady_clock::time_point start;
  };

  void Sweep();

  const absl::Duration timeout_;
  std::mutex mutex_;
  std::list<Wait> waits_;  // Oldest first.
  absl::Notification stopping_;
  std::thread thread_;
};

}  // namespace ocula::server
