// What callers give the engine, and get back.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/plan_builder.h"
#include "ocula/report.h"

namespace ocula::engine {

using Clock = std::chrono::steady_clock;

// Validates a request and records its steps. It may be called once for each device.
using Planner = std::function<absl::Status(PlanBuilder&)>;

inline absl::StatusOr<Plan> MakePlan(const Planner& planner, const DeviceTraits& device,
                                     const Limits& limits) {
  PlanBuilder builder(device, limits);
  if (absl::Status status = planner(builder); !status.ok()) return status;
  return std::move(builder).Finish();
}

struct JobResult {
  // In the order of the planner's Download() calls. They hold pinned memory until destroyed.
  std::vector<Tensor> tensors;
  // In the order of its Keep() calls.
  std::vector<ResidentTensor> kept;
  Report report;
};

struct Job {
  bool IsAbandoned(Clock::time_point now) const {
    return deadline <= now || (is_cancelled && is_cancelled());
  }

  Planner planner;
  // Called exactly once: from Submit() for a refusal, otherwise on a device's thread, which it
  // must not hold up.
  std::function<void(absl::StatusOr<JobResult>)> on_done;
  // At its deadline, or when `is_cancelled` says so, a job leaves the queue or ends with its slice.
  Clock::time_point deadline = Clock::time_point::max();
  std::function<bool()> is_cancelled;
  // If set, no other device will do.
  const Device* device = nullptr;
};

// A small job whose answer is known. Running it compiles its kernels and proves the device.
struct KnownAnswer {
  std::string name;
  Planner planner;
  std::function<bool(const std::vector<Tensor>&)> is_right;
};

}  // namespace ocula::engine
