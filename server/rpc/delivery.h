#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "engine/schedule/work_pool.h"
#include "server/rpc/call.h"

namespace ocula::server {

// Bounds the pinned memory that results hold while they wait for their readers, so that slow ones
// cannot drain it. Thread-safe, and its loans may outlive it.
class Lender {
 public:
  explicit Lender(int64_t most_bytes) : left_(std::make_shared<std::atomic<int64_t>>(most_bytes)) {}

  // The same tensor on loan, or else a copy in ordinary memory.
  Tensor LendOrCopy(const Tensor& result) const;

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

  // `encoders` is null for raw tensors. It and `lender` must outlive the transport.
  Delivery(Shared shared, engine::TaskPool* encoders, const Lender& lender)
      : shared_(std::move(shared)), encoders_(encoders), lender_(&lender) {}

  // Where a job should put its results.
  WritableBytes destination() const {
    return encoders_ == nullptr ? shared_.memory : WritableBytes();
  }
  // Call it on a job's results before they wait for anything.
  absl::Status Borrow(std::vector<Tensor>& results) const;

  // Encodes and moves the reply's tensors, and calls `then`, here or on another thread.
  void Prepare(Caller caller, wire::Parcel reply,
               const std::function<void(absl::StatusOr<wire::Parcel>)>& then) const;
  // Prepares the reply, and ends the call. `reserved` is kept until then.
  void Reply(const std::shared_ptr<AdmittedCall>& call, wire::Parcel reply,
             std::vector<Lease> reserved = {}) const;

 private:
  void MoveToSharedMemory(const wire::Parcel& reply) const;

  Shared shared_;
  engine::TaskPool* encoders_;
  const Lender* lender_;
};

}  // namespace ocula::server
