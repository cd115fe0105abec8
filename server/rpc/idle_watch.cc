#include "server/rpc/idle_watch.h"

#include <algorithm>
#include <vector>

namespace ocula::server {

using Clock = std::chrono::steady_clock;

IdleWatch::~IdleWatch() {
  stopping_.Notify();
  thread_.join();
}

std::shared_ptr<const void> IdleWatch::Watch(const std::shared_ptr<Call>& call) {
  const std::lock_guard lock(mutex_);
  const auto wait = waits_.insert(waits_.end(), {call, Clock::now()});
  return {this, [this, wait](const void* /*watch*/) {
            const std::lock_guard ending(mutex_);
            waits_.erase(wait);
          }};
}

void IdleWatch::Sweep() {
  while (!stopping_.WaitForNotificationWithTimeout(std::min(timeout_ / 4, absl::Seconds(1)))) {
    const Clock::time_point too_early = Clock::now() - absl::ToChronoNanoseconds(timeout_);
    std::vector<std::weak_ptr<Call>> idle;
    std::unique_lock lock(mutex_);
    for (auto wait = waits_.begin(); wait != waits_.end() && wait->start <= too_early; ++wait) {
      idle.push_back(wait->call);
    }
    lock.unlock();
    for (const std::weak_ptr<Call>& each : idle) {
      if (const std::shared_ptr<Call> call = each.lock()) call->Cancel(IdleForTooLong());
    }
  }
}

}  // namespace ocula::server
