// The engine on fake devices, whose batches wait until the test lets them go.
#include "engine/runtime/engine.h"

#include <atomic>
#include <future>
#include <semaphore>

#include "common/status.h"
#include "engine/opencl/discovery.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::DeviceState;
using engine::JobResult;
using Answer = std::future<absl::StatusOr<JobResult>>;

class FakeDevice : public engine::Device {
 public:
  FakeDevice(const std::string& name, bool has_float64)
      : description_{.name = name}, traits_{.has_float64 = has_float64} {}

  const engine::DeviceDescription& description() const override { return description_; }
  const engine::DeviceTraits& traits() const override { return traits_; }
  void ReleaseIdleMemory() override {}

  absl::StatusOr<std::vector<std::unique_ptr<engine::Queue>>> OpenQueues() override {
    std::vector<std::unique_ptr<engine::Queue>> queues;
    queues.push_back(std::make_unique<FakeQueue>(*this));
    return queues;
  }

  std::counting_semaphore<> started{0};
  std::counting_semaphore<> may_finish{0};
  std::atomic<bool> lost = false;

 private:
  struct FakeQueue : engine::Queue {
    explicit FakeQueue(FakeDevice& its_device) : device(its_device) {}

    absl::StatusOr<std::vector<JobResult>> Run(
        std::span<const engine::Plan* const> plans) override {
      device.started.release();
      device.may_finish.acquire();
      if (device.lost) return Unavailable(kDeviceLost, "it fell off the bus");
      return std::vector<JobResult>(plans.size());
    }

    FakeDevice& device;
  };

  const engine::DeviceDescription description_;
  const engine::DeviceTraits traits_;
};

absl::Status PlanNothing(engine::PlanBuilder& /*plan*/) { return absl::OkStatus(); }

class EngineTest : public testing::Test, public engine::Observer {
 protected:
  ~EngineTest() override {
    for (FakeDevice* device : devices_) device->may_finish.release(100);
    engine_.reset();
  }

  // Only the last device has float64. Each is left running its check.
  void Start(int count, bool answers_are_right = true, const engine::BatchLimits& limits = {}) {
    std::vector<std::unique_ptr<engine::Device>> devices;
    for (int i = 0; i < count; ++i) {
      auto device = std::make_unique<FakeDevice>(std::to_string(i), i == count - 1);
      devices_.push_back(device.get());
      devices.push_back(std::move(device));
    }
    engine_ = std::make_unique<engine::Engine>(std::move(devices),
                                               engine::EngineOptions{{}, limits}, *this);
    engine_->Start(
        {{"fake", PlanNothing, [=](const auto& /*results*/) { return answers_are_right; }}});
    for (FakeDevice* device : devices_) device->started.acquire();
  }

  void FinishCheck(int device) {
    devices_[device]->may_finish.release();
    state_changes_.acquire();
  }

  Answer Submit(engine::Planner planner = PlanNothing) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<JobResult>>>();
    engine_->Submit(
        {std::move(planner), [promise](auto result) { promise->set_value(std::move(result)); }});
    return promise->get_future();
  }

  Answer Occupy(int device) {
    Answer answer = Submit();
    devices_[device]->started.acquire();
    return answer;
  }

  void OnDeviceState(const engine::DeviceDescription& /*device*/,
                     const absl::Status& state) override {
    last_state_ = state;
    state_changes_.release();
  }

  std::vector<FakeDevice*> devices_;
  std::unique_ptr<engine::Engine> engine_;
  std::counting_semaphore<> state_changes_{0};
  absl::Status last_state_;
};

TEST_F(EngineTest, IsReadyOnlyWhenEveryDeviceHasPassedItsCheck) {
  Start(2);
  EXPECT_EQ(ReasonOf(Submit().get().status()), kNotReady);
  FinishCheck(0);
  EXPECT_EQ(engine_->state(), DeviceState::kStarting);
  FinishCheck(1);
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
}

TEST_F(EngineTest, AWrongAnswerKeepsTheDeviceOut) {
  Start(1, false);
  FinishCheck(0);
  EXPECT_TRUE(Fails(last_state_, absl::StatusCode::kInternal, "the fake check failed"));
  EXPECT_EQ(engine_->state(), DeviceState::kFailed);
  EXPECT_EQ(ReasonOf(Submit().get().status()), kDeviceLost);
}

TEST_F(EngineTest, JobsGatherWhileTheDeviceIsBusyAndOverflowIsRefused) {
  Start(1, true, {.max_queue_size = 2});
  FinishCheck(0);
  Answer alone = Occupy(0);
  Answer second = Submit();
  Answer third = Submit();
  EXPECT_EQ(ReasonOf(Submit().get().status()), kOverloaded);
  devices_[0]->may_finish.release(2);
  EXPECT_EQ(Must(alone.get()).report.batch_size, 1);
  EXPECT_EQ(Must(second.get()).report.batch_size, 2);
  EXPECT_EQ(Must(third.get()).report.batch_size, 2);
}

TEST_F(EngineTest, WorkGoesToTheIdleDeviceThatCanRunIt) {
  Start(2);
  FinishCheck(0);
  FinishCheck(1);
  devices_[1]->may_finish.release(2);
  const auto needs_float64 = [](engine::PlanBuilder& plan) {
    return plan.device().has_float64 ? absl::OkStatus() : absl::FailedPreconditionError("float64");
  };
  EXPECT_EQ(Must(Submit(needs_float64).get()).report.device, "1");
  Occupy(0);
  EXPECT_EQ(Must(Submit().get()).report.device, "1");
}

TEST_F(EngineTest, ALostDeviceAnswersItsRunningAndWaitingJobs) {
  Start(1);
  FinishCheck(0);
  Answer running = Occupy(0);
  Answer waiting = Submit();
  devices_[0]->lost = true;
  devices_[0]->may_finish.release();
  EXPECT_EQ(ReasonOf(running.get().status()), kDeviceLost);
  EXPECT_EQ(ReasonOf(waiting.get().status()), kDeviceLost);
  EXPECT_EQ(engine_->state(), DeviceState::kFailed);
}

TEST_F(EngineTest, StoppingFinishesTheRunningBatchAndRefusesTheRest) {
  Start(1);
  FinishCheck(0);
  Answer running = Occupy(0);
  Answer waiting = Submit();
  const std::jthread stopper([this] { engine_->Stop(); });
  EXPECT_EQ(ReasonOf(waiting.get().status()), kShuttingDown);
  devices_[0]->may_finish.release();
  EXPECT_TRUE(running.get().ok());
}

TEST(SelectDevices, PrefersGpusAndSaysWhatIsMissing) {
  const engine::DeviceDescription cpu{.index = 0, .kind = engine::DeviceKind::kCpu};
  const std::vector<engine::DeviceDescription> all = {cpu, {.index = 1}, {.index = 2}};
  const auto indices = [](const std::vector<engine::DeviceDescription>& among,
                          const char* selection) {
    std::vector<int> chosen;
    for (const auto& device : Must(opencl::SelectDevices(among, selection)))
      chosen.push_back(device.index);
    return chosen;
  };
  EXPECT_EQ(indices(all, "auto"), (std::vector{1, 2}));
  EXPECT_EQ(indices({cpu}, "auto"), std::vector{0});
  EXPECT_EQ(indices(all, "cpu"), std::vector{0});
  EXPECT_EQ(indices(all, "2, 0,2"), (std::vector{2, 0}));
  EXPECT_TRUE(IsInvalid(opencl::SelectDevices(all, "3").status(), "--list_devices"));
  EXPECT_TRUE(Fails(opencl::SelectDevices({cpu}, "gpu").status(),
                    absl::StatusCode::kFailedPrecondition, "no GPU"));
}

}  // namespace
}  // namespace ocula::test
