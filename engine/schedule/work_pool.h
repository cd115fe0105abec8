#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "common/request_context.h"

namespace ocula::engine {

struct PoolLimits {
  std::string name;  // As in "the queue of searches".
  int threads = 1;   // And FairShare's spares.
  int max_waiting = 1;
  int max_together = 1;
};

// Threads for work that blocks, started as they are needed, and shared fairly, as are the places in
// its queue. Items with the same key run in batches: the first runs at once, and those that arrive
// meanwhile make up the next. So nothing waits on a timer. A full batch has nothing to gain by
// waiting, so it may overlap the one before it. Thread-safe. Destroying it finishes every item that
// was taken.
template <typename Item>
class WorkPool {
 public:
  // Each item reaches one of the two. `refuse` runs inside some call of Submit().
  WorkPool(PoolLimits limits, std::function<void(std::vector<Item>)> run,
           std::function<void(Item, const absl::Status&)> refuse)
      : limits_(std::move(limits)), run_(std::move(run)), refuse_(std::move(refuse)) {}
  WorkPool(const WorkPool&) = delete;
  WorkPool& operator=(const WorkPool&) = delete;

  ~WorkPool() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    lock.unlock();
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // An empty key runs alone.
  void Submit(Caller caller, Item item, const std::string& key = "") {
    std::unique_lock lock(mutex_);
    std::optional<Caller> refused;
    if (places_.total() >= limits_.max_waiting)
      refused = places_.WhoGivesWay(caller, 1).value_or(caller);
    const Group group = groups_.try_emplace(key).first;
    ++group->second.waiting;
    places_.Add(caller, 1);
    waiting_.push_back({std::move(item), caller, group});
    // Otherwise a thread that has the key, or one of this caller's, will take it.
    const bool can_run = refused != caller && CanRun(waiting_.back());
    const bool has_thread = !can_run || AddThreadIfNeeded();
    if (!has_thread && !refused) refused = caller;
    std::optional<Item> dropped;
    if (refused) dropped = RemoveNewestOf(*refused);
    lock.unlock();
    if (can_run) changed_.notify_one();
    if (!dropped) return;
    refuse_(
        *std::move(dropped),
        Unavailable(kOverloaded,
                    has_thread ? "the queue of " + limits_.name + " is full (see --max_queue_size)"
                               : "the server cannot start a thread for " + limits_.name));
  }

  int64_t waiting() const {
    const std::lock_guard lock(mutex_);
    return places_.total();
  }

  bool IsFullFor(Caller caller) const {
    const std::lock_guard lock(mutex_);
    return places_.total() >= limits_.max_waiting && !places_.WhoGivesWay(caller, 1);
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
    Caller caller;
    Group group;
  };
  using Place = std::list<Entry>::iterator;

  bool CanRun(const Entry& entry) const {
    const auto [waiting, running] = entry.group->second;
    return (entry.group->first.empty() || running == 0 ||
            (waiting >= limits_.max_together && running < kMostOverlapping)) &&
           running_.MayTakeOne(entry.caller, limits_.threads);
  }

  // False if there is none at all.
  bool AddThreadIfNeeded() {
    const int64_t most = limits_.threads + FairShare::SparesFor(limits_.threads);
    if (std::ssize(threads_) >= std::min(running_.total() + places_.total(), most)) return true;
    try {
      threads_.emplace_back([this] { Serve(); });
    } catch (const std::system_error&) {
      return !threads_.empty();
    }
    return true;
  }

  Item Remove(Place place) {
    places_.Add(place->caller, -1);
    Counts& counts = place->group->second;
    if (--counts.waiting == 0 && counts.running == 0) groups_.erase(place->group);
    Item item = std::move(place->item);
    waiting_.erase(place);
    return item;
  }

  Item RemoveNewestOf(Caller caller) {
    return Remove(std::prev(
        std::ranges::find(waiting_.rbegin(), waiting_.rend(), caller, &Entry::caller).base()));
  }

  // The oldest that can run, of the caller with the fewest threads.
  Place Next() {
    auto next = waiting_.end();
    double least = 0;
    for (auto each = waiting_.begin(); each != waiting_.end(); ++each) {
      if (!CanRun(*each)) continue;
      const double load = running_.LoadOf(each->caller);
      if (load == 0) return each;
      if (next != waiting_.end() && load >= least) continue;
      next = each;
      least = load;
    }
    return next;
  }

  void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      auto next = waiting_.end();
      changed_.wait(lock, [&] { return (next = Next()) != waiting_.end() || closing_; });
      if (next == waiting_.end()) return;
      const Caller caller = next->caller;
      const Group group = next->group;
      Counts& counts = group->second;
      ++counts.running;
      running_.Add(caller, 1);
      std::vector<Item> items;
      items.push_back(Remove(next));
      while (!group->first.empty() && counts.waiting > 0 &&
             std::ssize(items) < limits_.max_together) {
        items.push_back(Remove(std::ranges::find(waiting_, group, &Entry::group)));
      }
      // This thread may have been the one to take something else.
      if (Next() != waiting_.end()) changed_.notify_one();
      lock.unlock();
      run_(std::move(items));
      lock.lock();
      running_.Add(caller, -1);
      if (--counts.running == 0 && counts.waiting == 0) groups_.erase(group);
    }
  }

  const PoolLimits limits_;
  const std::function<void(std::vector<Item>)> run_;
  const std::function<void(Item, const absl::Status&)> refuse_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> waiting_;
  std::map<std::string, Counts> groups_;
  FairShare places_;
  FairShare running_;
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

struct Task {
  std::function<void()> run;
  // Instead, or if it runs out of memory.
  std::function<void(const absl::Status&)> refuse;
};

// A pool of tasks that each run alone.
class TaskPool : public WorkPool<Task> {
 public:
  explicit TaskPool(PoolLimits limits)
      : WorkPool(std::move(limits), Run,
                 [](const Task& task, const absl::Status& cause) { task.refuse(cause); }) {}

 private:
  static void Run(const std::vector<Task>& tasks) {
    const absl::Status ran = RefusingIfOutOfMemory([&] {
      tasks[0].run();
      return absl::OkStatus();
    });
    if (!ran.ok()) tasks[0].refuse(ran);
  }
};

}  // namespace ocula::engine
