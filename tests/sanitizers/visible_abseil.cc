// The system's Abseil is not instrumented, so TSan cannot see that its locks and reference counts
// order anything, and would report all that they guard. In TSan's build these definitions take the
// library's place: slow, but made of atomics that it does see. Readers' locks and CondVar have no
// stand-ins, so code that uses them must not be linked with these.
#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"

namespace absl {

bool Mutex::TryLock() {
  constexpr intptr_t kHeld = 8;  // As the library has it, so AssertHeld() still works.
  intptr_t unheld = 0;
  return mu_.compare_exchange_strong(unheld, kHeld, std::memory_order_acquire,
                                     std::memory_order_relaxed);
}

void Mutex::Lock() {
  while (!TryLock()) std::this_thread::yield();
}

void Mutex::Unlock() { mu_.store(0, std::memory_order_release); }

bool Mutex::AwaitWithDeadline(const Condition& cond, Time deadline) {
  while (!cond.Eval()) {
    if (Now() >= deadline) return false;
    Unlock();
    SleepFor(Microseconds(100));
    Lock();
  }
  return true;
}

bool Mutex::AwaitWithTimeout(const Condition& cond, Duration timeout) {
  return AwaitWithDeadline(cond, Now() + timeout);
}

void Mutex::Await(const Condition& cond) { AwaitWithDeadline(cond, InfiniteFuture()); }

bool Mutex::LockWhenWithDeadline(const Condition& cond, Time deadline) {
  Lock();
  return AwaitWithDeadline(cond, deadline);
}

bool Mutex::LockWhenWithTimeout(const Condition& cond, Duration timeout) {
  return LockWhenWithDeadline(cond, Now() + timeout);
}

void Mutex::LockWhen(const Condition& cond) { LockWhenWithDeadline(cond, InfiniteFuture()); }

void Notification::Notify() {
  const MutexLock lock(&mutex_);
  notified_yet_.store(true, std::memory_order_release);
}

bool Notification::WaitForNotificationWithDeadline(Time deadline) const {
  const auto is_notified = [this] { return HasBeenNotified(); };
  const MutexLock lock(&mutex_);
  return mutex_.AwaitWithDeadline(Condition(&is_notified), deadline);
}

bool Notification::WaitForNotificationWithTimeout(Duration timeout) const {
  return WaitForNotificationWithDeadline(Now() + timeout);
}

void Notification::WaitForNotification() const {
  WaitForNotificationWithDeadline(InfiniteFuture());
}

void Status::UnrefNonInlined(uintptr_t rep) {
  status_internal::StatusRep* shared = RepToPointer(rep);
  if (shared->ref.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared;
}

}  // namespace absl
