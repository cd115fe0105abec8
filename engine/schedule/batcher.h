#pragma once

#include <cstdint>
#include <list>
#include <utility>
#include <vector>

#include "engine/core/job.h"
#include "engine/core/plan.h"

namespace ocula::engine {

struct PlannedJob {
  Job job;
  Plan plan;
  Clock::time_point arrival;
};

struct BatchLimits {
  // 1 turns batching off.
  int max_batch_size = 64;
  // A job above this runs alone: it fills the device anyway, and would hold small ones up.
  int64_t max_batch_bytes = int64_t{256} << 20;
  int max_queue_size = 1024;
};

// The jobs that wait for one device, and the rule for which run together.
//
// It has no threads, timers or clock. A queue that is free calls Take() and gets work at once, so
// an idle device adds no delay, and batches form only from what arrived while every queue was busy.
// Each batch starts with the oldest job, so none waits for more batches than there were jobs ahead
// of it. Not thread-safe.
class Batcher {
 public:
  struct Taken {
    // Jobs of one signature, oldest first. Empty if none is waiting.
    std::vector<PlannedJob> batch;
    // Cancelled or expired: the caller must answer them without running them.
    std::vector<PlannedJob> abandoned;
  };

  explicit Batcher(const BatchLimits& limits) : limits_(limits) {}

  bool empty() const { return waiting_.empty(); }
  bool full() const { return std::ssize(waiting_) >= limits_.max_queue_size; }

  void Add(PlannedJob job) { waiting_.push_back(std::move(job)); }
  Taken Take(Clock::time_point now);
  std::list<PlannedJob> TakeAll() { return std::exchange(waiting_, {}); }

 private:
  const BatchLimits limits_;
  std::list<PlannedJob> waiting_;
};

}  // namespace ocula::engine
