#pragma once

#include <atomic>
#include <semaphore>

#include "absl/time/clock.h"
#include "common/status.h"
#include "engine/core/device.h"

namespace ocula::test {

// A device that computes nothing, and whose batches wait until the test lets them go. A long job
// has slices without end, each of which the test need not wait for. The builds of programs whose
// first file is "slow" wait likewise.
class FakeDevice : public engine::Device {
 public:
  explicit FakeDevice(const std::string& name = "", const engine::DeviceTraits& traits = {})
      : description_{.name = name}, traits_(traits) {}

  const engine::DeviceDescription& description() const override { return description_; }
  const engine::DeviceTraits& traits() const override { return traits_; }
  void ReleaseIdleMemory() override {}
  engine::MemoryUse memory_use() const override { return {}; }
  int generation() const override { return rebuilds; }
  bool DropVendorKernels() override { return has_vendor_kernels.exchange(false); }

  absl::Status Build(const engine::ProgramSpec& program, bool /*is_serving*/) override {
    ++builds;
    if (program.files.front() != "slow") return absl::OkStatus();
    build_started.release();
    build_may_finish.acquire();
    return builds_fail ? absl::InternalError("it does not compile") : absl::OkStatus();
  }

  absl::Status Rebuild() override {
    ++rebuilds;
    lost = beyond_repair.load();
    return lost ? Unavailable(kDeviceLost, "it is still off the bus") : absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<engine::Queue>> OpenQueue() override {
    return std::make_unique<FakeQueue>(*this);
  }

  std::counting_semaphore<> started{0};
  std::counting_semaphore<> may_finish{0};
  std::counting_semaphore<> build_started{0};
  std::counting_semaphore<> build_may_finish{0};
  std::atomic<bool> builds_fail = false;
  std::atomic<int> builds = 0;
  std::atomic<bool> lost = false;
  std::atomic<bool> beyond_repair = false;
  std::atomic<bool> has_vendor_kernels = false;
  std::atomic<int> rebuilds = 0;
  std::atomic<int64_t> rows_made = 0;  // In a plan's first room.

 private:
  struct FakeQueue : engine::Queue {
    explicit FakeQueue(FakeDevice& its_device) : device(its_device) {}

    absl::StatusOr<std::vector<engine::JobResult>> Run(std::span<const engine::Plan* const> plans,
                                                       const engine::Pacing* pacing) override {
      device.started.release();
      if (pacing != nullptr) {
        while (pacing->carry_on()) absl::SleepFor(absl::Microseconds(100));
        return absl::CancelledError();
      }
      device.may_finish.acquire();
      if (device.lost) return Unavailable(kDeviceLost, "it fell off the bus");
      std::vector<engine::JobResult> results(plans.size());
      for (size_t i = 0; i < plans.size(); ++i) {
        if (!plans[i]->rooms.empty() && plans[i]->rooms[0].capacity < device.rows_made)
          results[i].room_wanted = {device.rows_made};
      }
      return results;
    }

    FakeDevice& device;
  };

  const engine::DeviceDescription description_;
  const engine::DeviceTraits traits_;
};

}  // namespace ocula::test
