#pragma once

#include <functional>
#include <future>
#include <memory>
#include <utility>
#include <vector>

#include "engine/core/device.h"
#include "engine/core/job.h"

namespace ocula::engine {

// Runs one search's jobs on one device, and adds their reports up. A search is a few jobs with host
// work between them, so it is written as blocking code on a thread of its own. For that thread.
class JobRunner {
 public:
  using Pending = std::future<absl::StatusOr<JobResult>>;

  struct Setting {
    std::function<void(Job)> submit;
    const Device* device = nullptr;
    DeviceTraits traits;
    Limits limits;
    RequestContext context;
  };

  explicit JobRunner(Setting setting) : setting_(std::move(setting)) {}

  const Device& device() const { return *setting_.device; }
  const DeviceTraits& traits() const { return setting_.traits; }
  const Limits& limits() const { return setting_.limits; }

  // The planner is called before this returns and, only if it asks for room, maybe later too.
  // `lease` is let go as soon as the job is over.
  Pending Start(Planner planner, std::shared_ptr<const void> lease = nullptr) const;
  absl::StatusOr<JobResult> Wait(Pending pending);
  absl::StatusOr<JobResult> Run(Planner planner) { return Wait(Start(std::move(planner))); }

  // Host memory for results, which stays reserved until TakeReserved()'s result goes.
  absl::Status Reserve(int64_t bytes);
  std::vector<Lease> TakeReserved() { return std::exchange(reserved_, {}); }
  const RequestContext& context() const { return setting_.context; }

  // Of the jobs waited for since the last call.
  Report TakeReport();
  // Gives one back.
  void AddReport(const Report& step);

 private:
  const Setting setting_;
  Report report_;
  std::vector<Lease> reserved_;
};

}  // namespace ocula::engine
