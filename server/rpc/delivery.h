#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/schedule/work_pool.h"
#include "server/rpc/call.h"

namespace ocula::server {

// Bounds the pinned memory that results hold while they wait for their readers, so that slow ones
// cannot drain it. Thread-safe, and the tensors that it counts may outlive it.
class PinnedBudget {
 public:
  explicit PinnedBudget(int64_t most_bytes)
      : left_(std::make_shared<std::atomic<int64_t>>(most_bytes)) {}

  // The same tensor, counted while it lives, or else a copy in ordinary memory.
  Tensor KeepOrCopy(const Tensor& result) const;

 private:
  std::shared_ptr<std::atomic<int64_t>> left_;
};

// Where and how one reply's tensors go: an ocula.v1.Output, checked. Immutable, so thread-safe.
class Delivery {
 public:
  struct Shared {
    v1::SharedRange range;
    WritableBytes memory;
  };

  // `encoders` is null for raw tensors. It and `pinned` must outlive the transport.
  Delivery(Shared shared, engine::TaskPool* encoders, const PinnedBudget& pinned)
      : shared_(std::move(shared)), encoders_(encoders), pinned_(&pinned) {}

  // Where a job should put its results.
  WritableBytes destination() const {
    return encoders_ == nullptr ? shared_.memory : WritableBytes();
  }
  // Call it on a job's results before they wait for anything.
  absl::Status Borrow(std::vector<Tensor>& results) const;

  // Encodes and moves the reply's tensors, and calls `then`, here or on another thread.
  void Prepare(Caller caller, wire::ZeroCopyMessage reply,
               const std::function<void(absl::StatusOr<wire::ZeroCopyMessage>)>& then) const;
  // Prepares the reply, and ends the call. `reserved` is kept until then.
  void Reply(const std::shared_ptr<AdmittedCall>& call, wire::ZeroCopyMessage reply,
             std::vector<Lease> reserved = {}) const;

 private:
  void MoveToSharedMemory(const wire::ZeroCopyMessage& reply) const;

  Shared shared_;
  engine::TaskPool* encoders_;
  const PinnedBudget* pinned_;
};

}  // namespace ocula::server
