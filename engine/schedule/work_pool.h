#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace ocula::engine {

struct PoolLimits {
  int threads = 1;
  // Beyond those that a free thread is about to take.
  int max_waiting = 0;
  int max_together = 1;
};

// Threads for work that blocks, started as they are needed. Items with the same key run one batch
// at a time: the first runs at once, and those that arrive meanwhile make up the next. So nothing
// waits on a timer. Thread-safe. Destroying it finishes every item that was taken.
template <typename Item>
class WorkPool {
 public:
  WorkPool(const PoolLimits& limits, std::function<void(std::vector<Item>)> run)
      : limits_(limits), run_(std::move(run)) {}
  WorkPool(const WorkPool&) = delete;
  WorkPool& operator=(const WorkPool&) = delete;

  ~WorkPool() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // An empty key runs alone. False, and the item is dropped, if the pool is full.
  bool Submit(Item item, std::string key = "") {
    std::unique_lock lock(mutex_);
    const bool is_held_up = running_keys_.contains(key);
    const int free_threads = is_held_up ? 0 : limits_.threads - busy_;
    if (std::ssize(waiting_) >= limits_.max_waiting + free_threads) return false;
    waiting_.push_back({std::move(item), std::move(key)});
    // The thread that has the key will take it.
    if (is_held_up) return true;
    if (std::ssize(threads_) < std::min<int64_t>(busy_ + std::ssize(waiting_), limits_.threads)) {
      threads_.emplace_back([this] { Serve(); });
    }
    lock.unlock();
    changed_.notify_one();
    return true;
  }

  int64_t waiting() const {
    const std::lock_guard lock(mutex_);
    return std::ssize(waiting_);
  }

 private:
  struct Entry {
    Item item;
    std::string key;
  };

  auto FirstThatCanRun() {
    return std::ranges::find_if(
        waiting_, [this](const Entry& each) { return !running_keys_.contains(each.key); });
  }

  void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return FirstThatCanRun() != waiting_.end() || closing_; });
      auto entry = FirstThatCanRun();
      if (entry == waiting_.end()) return;
      const std::string key = entry->key;
      const int most = key.empty() ? 1 : limits_.max_together;
      std::vector<Item> items;
      while (entry != waiting_.end() && std::ssize(items) < most) {
        items.push_back(std::move(entry->item));
        entry = std::ranges::find(waiting_.erase(entry), waiting_.end(), key, &Entry::key);
      }
      if (!key.empty()) running_keys_.insert(key);
      ++busy_;
      // This thread may have been the one to take something else.
      if (FirstThatCanRun() != waiting_.end()) changed_.notify_one();
      lock.unlock();
      run_(std::move(items));
      lock.lock();
      --busy_;
      running_keys_.erase(key);
    }
  }

  const PoolLimits limits_;
  const std::function<void(std::vector<Item>)> run_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> waiting_;
  std::set<std::string> running_keys_;
  std::vector<std::thread> threads_;
  int busy_ = 0;
  bool closing_ = false;
};

// A pool of tasks that each run alone.
class TaskPool : public WorkPool<std::function<void()>> {
 public:
  explicit TaskPool(const PoolLimits& limits)
      : WorkPool(limits, [](const std::vector<std::function<void()>>& tasks) { tasks[0](); }) {}
};

}  // namespace ocula::engine
