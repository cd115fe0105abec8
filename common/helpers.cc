#include "common/helpers.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

namespace ocula {
namespace {

constexpr size_t kHelpers = 3;

struct Work {
  Work(size_t its_count, absl::FunctionRef<void(size_t)> its_piece)
      : count(its_count), piece(its_piece) {}

  // A helper that comes after the caller has returned finds no piece, and so never calls `piece`.
  void TakePieces() {
    for (size_t index = next++; index < count; index = next++) {
      piece(index);
      ++done;
    }
  }

  const size_t count;
  const absl::FunctionRef<void(size_t)> piece;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> done = 0;
};

// It is never destroyed, since its threads last as long as the process.
class Helpers {
 public:
  void Start() {
    const std::lock_guard lock(mutex_);
    try {
      for (; idle_ < kHelpers; ++idle_) std::thread([this] { Help(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer will do.
    }
  }

  // Only idle helpers are asked.
  void Ask(const std::shared_ptr<Work>& work, size_t helpers) {
    std::unique_lock lock(mutex_);
    const size_t asked = std::min(helpers, idle_);
    idle_ -= asked;
    requests_.insert(requests_.end(), asked, work);
    lock.unlock();
    if (asked > 0) has_requests_.notify_all();
  }

 private:
  void Help() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      has_requests_.wait(lock, [this] { return !requests_.empty(); });
      const std::shared_ptr<Work> work = std::move(requests_.front());
      requests_.pop_front();
      lock.unlock();
      work->TakePieces();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_requests_;
  std::deque<std::shared_ptr<Work>> requests_;
  size_t idle_ = 0;
};

// A forked child inherits no threads, and so starts its own.
std::atomic<Helpers*> current = nullptr;
[[maybe_unused]] const int kForkHandlerRegistered =
    pthread_atfork(nullptr, nullptr, [] { current = nullptr; });

Helpers& HelpersOfThisProcess() {
  Helpers* known = current;
  if (known != nullptr) return *known;
  auto made = std::make_unique<Helpers>();
  if (!current.compare_exchange_strong(known, made.get())) return *known;
  made->Start();
  return *made.release();
}

}  // namespace

size_t HelpersFor(size_t bytes) {
  constexpr size_t kBytesWorthAThread = 1'000'000;
  static const size_t spare_cores = std::max(std::thread::hardware_concurrency() / 2, 1U);
  return std::clamp<size_t>(bytes / kBytesWorthAThread, 1, spare_cores) - 1;
}

void ShareOut(size_t count, size_t helpers, absl::FunctionRef<void(size_t)> piece) {
  if (helpers == 0) return Work(count, piece).TakePieces();
  const auto work = std::make_shared<Work>(count, piece);
  HelpersOfThisProcess().Ask(work, helpers);
  work->TakePieces();
  while (work->done < count) std::this_thread::yield();
}

}  // namespace ocula
