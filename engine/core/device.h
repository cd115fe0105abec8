// The interface between scheduling and hardware. engine/opencl implements it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/job.h"
#include "engine/core/plan.h"
#include "engine/core/traits.h"

namespace ocula::engine {

struct DeviceDescription {
  int index = 0;  // Among the devices of all platforms.
  std::string name;
  DeviceKind kind = DeviceKind::kGpu;
  std::string platform;
  std::string driver_version;
  int64_t memory_bytes = 0;
};

// Overload that freeing some resident tensors would mend.
absl::Status NoResidentRoom(absl::string_view message);
bool IsNoResidentRoom(const absl::Status& status);

// One command queue. Only one thread may use it, and it must not outlive its device.
class Queue {
 public:
  virtual ~Queue() = default;

  // Runs plans of one signature together and waits. There is a result for each plan, whose report
  // has the transfer and compute times. After an error with the reason kDeviceLost, the device
  // cannot be trusted.
  virtual absl::StatusOr<std::vector<JobResult>> Run(std::span<const Plan* const> plans) = 0;
};

// Thread-safe.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceDescription& description() const = 0;
  virtual const DeviceTraits& traits() const = 0;
  // As many as the device's memory was divided for.
  virtual absl::StatusOr<std::vector<std::unique_ptr<Queue>>> OpenQueues() = 0;
  // Gives pooled memory that nothing is using back to the system.
  virtual void ReleaseIdleMemory() = 0;
};

}  // namespace ocula::engine
