#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace ocula::engine {

struct PoolLimits {
  int threads = 1;
  int max_waiting = 1;
  int max_together = 1;
};

// Threads for work that blocks, started as they are needed. Items with the same key run in batches:
// the first runs at once, and those that arrive meanwhile make up the next. So nothing waits on a
// timer. A full batch has nothing to gain by waiting, so it may overlap the one before it.
// Thread-safe. Destroying it finishes every item that was taken.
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
  bool Submit(Item item, const std::string& key = "") {
    std::unique_lock lock(mutex_);
    if (IsFull()) return false;
    const Group group = groups_.try_emplace(key).first;
    ++group->second.waiting;
    waiting_.push_back({std::move(item), group});
    // Otherwise a thread that has the key will take it.
    if (!CanRun(group)) return true;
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

  bool full() const {
    const std::lock_guard lock(mutex_);
    return IsFull();
  }

 private:
  static constexpr int kMostOverlapping = 2;

  struct Counts {
    int waiting = 0;
    int running = 0;
  };
  using Group = std::map<std::string, Counts>::iterator;

  struct Entry {
    Item item;
    Group group;
  };

  bool IsFull() const { return std::ssize(waiting_) >= limits_.max_waiting; }

  bool CanRun(Group group) const {
    const auto [waiting, running] = group->second;
    return group->first.empty() || running == 0 ||
           (waiting >= limits_.max_together && running < kMostOverlapping);
  }

  auto FirstThatCanRun() {
    return std::ranges::find_if(waiting_, [this](const Entry& each) { return CanRun(each.group); });
  }

  void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return FirstThatCanRun() != waiting_.end() || closing_; });
      auto entry = FirstThatCanRun();
      if (entry == waiting_.end()) return;
      const Group group = entry->group;
      Counts& counts = group->second;
      std::vector<Item> items;
      for (int left = group->first.empty() ? 1 : std::min(counts.waiting, limits_.max_together);
           left > 0; --left) {
        entry = std::ranges::find(entry, waiting_.end(), group, &Entry::group);
        items.push_back(std::move(entry->item));
        entry = waiting_.erase(entry);
        --counts.waiting;
      }
      ++counts.running;
      ++busy_;
      // This thread may have been the one to take something else.
      if (FirstThatCanRun() != waiting_.end()) changed_.notify_one();
      lock.unlock();
      run_(std::move(items));
      lock.lock();
      --busy_;
      if (--counts.running == 0 && counts.waiting == 0) groups_.erase(group);
    }
  }

  const PoolLimits limits_;
  const std::function<void(std::vector<Item>)> run_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> waiting_;
  std::map<std::string, Counts> groups_;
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
