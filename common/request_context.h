#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>

#include "absl/status/statusor.h"
#include "common/fair_share.h"
#include "common/status.h"

namespace ocula {

// What it stands for is given back with the last copy.
using Lease = std::shared_ptr<const void>;

// Whom some work is for. Its functions may be unset, and must be thread-safe.
struct RequestContext {
  using Clock = std::chrono::steady_clock;

  bool IsAbandoned(Clock::time_point now) const {
    return deadline <= now || (is_cancelled && is_cancelled());
  }

  // Host memory for a result, before it is made. Small ones are bounded by the queues.
  absl::StatusOr<Lease> ReserveResult(int64_t bytes) const {
    constexpr int64_t kSmallBytes = 32 << 10;
    return reserve && bytes > kSmallBytes ? reserve(bytes) : Lease();
  }

  Caller caller;
  Clock::time_point deadline = Clock::time_point::max();
  std::function<bool()> is_cancelled;
  std::function<absl::StatusOr<Lease>(int64_t bytes)> reserve;
};

// What `work` returns, a status or a StatusOr, unless an allocation fails in it.
template <typename Work>
auto RefusingIfOutOfMemory(Work&& work) -> decltype(work()) {
  try {
    return std::forward<Work>(work)();
  } catch (const std::bad_alloc&) {
    return Unavailable(kOverloaded, "the server is out of memory (see --max_host_bytes)");
  }
}

}  // namespace ocula
