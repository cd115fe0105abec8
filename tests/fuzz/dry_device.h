#pragma once

#include <memory>
#include <vector>

#include "engine/core/device.h"
#include "engine/search/job_runner.h"

namespace ocula::fuzz {

// Ends the run, as a finding, unless `holds`.
void Require(bool holds, absl::string_view what);

// Does all the host's work for a job and launches nothing, so every result is zeros. Thread-safe.
class DryDevice final : public engine::Device {
 public:
  explicit DryDevice(const engine::DeviceTraits& traits) : traits_(traits) {}

  // Plans it, checks the plan, and links it into a batch.
  absl::StatusOr<engine::JobResult> Run(const engine::Planner& planner) const;
  engine::JobRunner MakeRunner() const;

  const engine::DeviceDescription& description() const override { return description_; }
  const engine::DeviceTraits& traits() const override { return traits_; }
  absl::StatusOr<std::unique_ptr<engine::Queue>> OpenQueue() override {
    return absl::UnimplementedError("a dry device has no queues");
  }
  void ReleaseIdleMemory() override {}
  engine::MemoryUse memory_use() const override { return {}; }
  absl::Status Rebuild() override { return absl::OkStatus(); }
  int generation() const override { return 0; }
  bool DropVendorKernels() override { return false; }

 private:
  const engine::DeviceDescription description_ = {.name = "dry"};
  const engine::DeviceTraits traits_;
};

// One for each family of kernels. The first can run the most.
const std::vector<DryDevice>& DryDevices();

}  // namespace ocula::fuzz
