// An engine on fake devices, whose batches and builds wait until the test lets them go.
#pragma once

#include <array>
#include <atomic>
#include <future>
#include <mutex>

#include "common/status.h"
#include "engine/runtime/engine.h"
#include "tests/support/support.h"
#include "tests/unit/fake_device.h"

namespace ocula::test {

using engine::DeviceState;
using engine::JobResult;
using Answer = std::future<absl::StatusOr<JobResult>>;

inline absl::Status PlanNothing(engine::PlanBuilder& /*plan*/) { return absl::OkStatus(); }

// A kernel from each of several builds of `file`.
inline engine::Planner Launching(const std::string& file, const std::vector<int>& variants = {1}) {
  struct Task {
    std::array<engine::Address, 1> at;
  };
  return [=](engine::PlanBuilder& plan) {
    for (const int variant : variants) plan.AddLaunch({{{file}, variant}, "kernel"}, Task{}, 1);
    return absl::OkStatus();
  };
}

class EngineTest : public testing::Test, public engine::Observer {
 protected:
  void TearDown() override {
    for (FakeDevice* device : devices_) {
      device->may_finish.release(100);
      device->build_may_finish.release(100);
    }
    engine_.reset();
  }

  FakeDevice& Add(const engine::DeviceTraits& traits = {}) {
    auto device = std::make_unique<FakeDevice>(std::to_string(devices_.size()), traits);
    devices_.push_back(device.get());
    unstarted_.push_back(std::move(device));
    return *devices_.back();
  }

  void StartWith(const engine::Planner& check) {
    engine_ = std::make_unique<engine::Engine>(std::move(unstarted_), options_, *this);
    engine_->Start(
        {{"fake", check, [this](const auto& /*results*/) { return wrong_answers_-- <= 0; }}});
  }

  // The device is left ready, and building the first of two variants that its other checks need.
  FakeDevice& StartWarmingUp() {
    FakeDevice& device = Add();
    engine_ = std::make_unique<engine::Engine>(std::move(unstarted_), options_, *this);
    const auto is_right = [this](const auto& /*results*/) { return wrong_answers_-- <= 0; };
    engine_->Start({{"core", PlanNothing, is_right},
                    {"first", Launching("slow", {1}), is_right, {"first"}},
                    {"second", Launching("slow", {2}), is_right, {"second"}}});
    device.started.acquire();
    FinishCheck(0);
    device.build_started.acquire();
    return device;
  }

  // Each device is left running its check.
  void Start() {
    StartWith(PlanNothing);
    for (FakeDevice* device : devices_) device->started.acquire();
  }

  void FinishCheck(int device) {
    devices_[device]->may_finish.release();
    state_changes_.acquire();
  }

  void StartReady() {
    Start();
    for (int device = 0; device < std::ssize(devices_); ++device) FinishCheck(device);
  }

  Answer Submit(engine::Job job = {PlanNothing}) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<JobResult>>>();
    job.on_done = [promise](auto result) { promise->set_value(std::move(result)); };
    engine_->Submit(std::move(job));
    return promise->get_future();
  }

  Answer Occupy(int device, engine::Job job = {PlanNothing}) {
    Answer answer = Submit(std::move(job));
    devices_[device]->started.acquire();
    return answer;
  }

  Answer AwaitBuild(engine::Job job = {Launching("slow")}) {
    Answer answer = Submit(std::move(job));
    devices_[0]->build_started.acquire();
    return answer;
  }

  void Lose(int device, Answer running) {
    devices_[device]->lost = true;
    devices_[device]->may_finish.release();
    EXPECT_EQ(ReasonOf(running.get().status()), kDeviceLost);
    state_changes_.acquire();
  }

  void OnDeviceState(const engine::DeviceDescription& /*device*/,
                     const absl::Status& state) override {
    if (const std::lock_guard lock(mutex_); !state.ok()) last_failure_ = state;
    state_changes_.release();
  }
  void OnWarmUpProgress(const engine::DeviceDescription& /*device*/, int built,
                        int total) override {
    const std::lock_guard lock(mutex_);
    progress_.push_back(absl::StrCat(built, " of ", total));
  }
  void OnDeviceBeyondRepair(const engine::DeviceDescription& /*device*/,
                            const absl::Status& /*cause*/) override {
    alarms_.release();
  }
  void OnDeviceHung(const engine::DeviceDescription& /*device*/, absl::Duration /*time*/) override {
    alarms_.release();
  }

  engine::EngineOptions options_{.batching = {.short_queues = 1, .long_queues = 1},
                                 .recovery = {.first_backoff = absl::Microseconds(100)}};
  std::atomic<int> wrong_answers_ = 0;
  std::vector<FakeDevice*> devices_;
  std::vector<std::unique_ptr<engine::Device>> unstarted_;
  std::unique_ptr<engine::Engine> engine_;
  std::counting_semaphore<> state_changes_{0};
  std::counting_semaphore<> alarms_{0};
  std::mutex mutex_;
  absl::Status last_failure_;
  std::vector<std::string> progress_;
};

}  // namespace ocula::test
