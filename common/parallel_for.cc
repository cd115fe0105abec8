#include "common/parallel_for.h"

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

constexpr size_t kWorkers = 3;

struct Work {
  Work(size_t its_count, absl::FunctionRef<void(size_t)> its_piece)
      : count(its_count), piece(its_piece) {}

  // A worker that comes after the caller has returned finds no piece, and so never calls `piece`.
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
class ThreadPool {
 public:
  void Start() {
    const std::lock_guard lock(mutex_);
    try {
      for (; idle_ < kWorkers; ++idle_) std::thread([this] { Serve(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer will do.
    }
  }

  // Only idle workers are asked.
  void Ask(const std::shared_ptr<Work>& work, size_t workers) {
    std::unique_lock lock(mutex_);
    const size_t asked = std::min(workers, idle_);
    idle_ -= asked;
    requests_.insert(requests_.end(), asked, work);
    lock.unlock();
    if (asked > 0) has_requests_.notify_all();
  }

 private:
  void Serve() {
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
std::atomic<ThreadPool*> current = nullptr;
[[maybe_unused]] const int kForkHandlerRegistered =
    pthread_atfork(nullptr, nullptr, [] { current = nullptr; });

ThreadPool& PoolOfThisProcess() {
  ThreadPool* known = current;
  if (known != nullptr) return *known;
  auto made = std::make_unique<ThreadPool>();
  if (!current.compare_exchange_strong(known, made.get())) return *known;
  made->Start();
  return *made.release();
}

}  // namespace

size_t WorkersFor(size_t bytes) {
  constexpr size_t kBytesWorthAThread = 1'000'000;
  static const size_t spare_cores = std::max(std::thread::hardware_concurrency() / 2, 1U);
  return std::clamp<size_t>(bytes / kBytesWorthAThread, 1, spare_cores) - 1;
}

void ParallelFor(size_t count, size_t workers, absl::FunctionRef<void(size_t)> piece) {
  if (workers == 0) return Work(count, piece).TakePieces();
  const auto work = std::make_shared<Work>(count, piece);
  PoolOfThisProcess().Ask(work, workers);
  work->TakePieces();
  while (work->done < count) std::this_thread::yield();
}

}  // namespace ocula
