// What callers give the engine, and get back.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/request_context.h"
#include "engine/core/arithmetic.h"
#include "engine/core/plan_builder.h"
#include "ocula/report.h"

namespace ocula::engine {

using Clock = std::chrono::steady_clock;

// Validates a request and records its steps. It may be called once for each device.
using Planner = std::function<absl::Status(PlanBuilder&)>;

inline absl::StatusOr<Plan> MakePlan(const Planner& planner, const DeviceTraits& device,
                                     const Limits& limits, std::vector<int64_t> room_wanted = {},
                                     const Device* remembering = nullptr) {
  PlanBuilder builder(device, limits, std::move(room_wanted), remembering);
  if (absl::Status status = planner(builder); !status.ok()) return status;
  return std::move(builder).Finish();
}

// Takes `bytes` from the front of a job's destination, if they fit, and skips to the next multiple
// of 64.
inline std::optional<WritableBytes> TakeFront(WritableBytes& destination, int64_t bytes) {
  std::span<std::byte>& rest = destination.bytes;
  if (bytes > std::ssize(rest)) return std::nullopt;
  WritableBytes taken{rest.first(bytes), destination.owner};
  rest = rest.subspan(std::min(RoundUp(bytes, 64), std::ssize(rest)));
  return taken;
}

struct JobResult {
  // In the order of the planner's Download() calls. They hold their memory, which may be pinned.
  std::vector<Tensor> tensors;
  // In the order of its Keep() calls.
  std::vector<ResidentTensor> kept;
  Report report;
  Lease reserved;  // For the tensors.
  // Empty unless one of the plan's rooms was too small, and then enough for each. The engine runs
  // such a job again, so its callers never see this.
  std::vector<int64_t> room_wanted;
};

struct Job {
  Planner planner;
  // Called exactly once: from Submit() for a refusal, otherwise on a device's thread, which it
  // must not hold up.
  std::function<void(absl::StatusOr<JobResult>)> on_done;
  // Once that is abandoned, the job leaves the queue or ends with its slice.
  RequestContext context;
  // If set, no other device will do.
  const Device* device = nullptr;
  // If set, the device writes the large results that fit here, packed, as TakeFront() places
  // them. It has finished with it by `on_done`, unless it was lost.
  WritableBytes destination;
};

// A small job whose answer follows from how its inputs are made. Running it compiles its kernels
// and proves the device. Each operation's KnownAnswers() launch the kernels of its commonest
// requests.
struct KnownAnswer {
  std::string name;
  Planner planner;
  std::function<bool(const std::vector<Tensor>&)> is_right;
  // The folders of kernels/ whose programs may serve only once it has passed. With none, it is one
  // of the core checks, which a device must pass before it takes any job.
  std::vector<std::string> families;
};

}  // namespace ocula::engine
