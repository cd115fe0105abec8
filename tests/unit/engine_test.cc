// How the engine places jobs on devices, and outlives their failures.
#include "tests/unit/engine_fixture.h"

namespace ocula::test {
namespace {

// For a device of one compute unit.
engine::Planner Taking(absl::Duration time) {
  return [time](engine::PlanBuilder& plan) {
    plan.AddWork(absl::ToDoubleSeconds(time) * engine::DeviceTraits().work_per_second);
    return absl::OkStatus();
  };
}

TEST_F(EngineTest, AJobThatLacksRoomRunsAgainWithEnough) {
  FakeDevice& device = Add();
  StartReady();
  device.rows_made = 50;
  std::vector<int64_t> capacities;
  const auto planner = [&](engine::PlanBuilder& plan) {
    capacities.push_back(plan.NewRoom(10).capacity);
    return absl::OkStatus();
  };
  device.may_finish.release(2);
  EXPECT_THAT(Must(Submit({planner}).get()).room_wanted, testing::IsEmpty());
  EXPECT_THAT(capacities, testing::ElementsAre(10, 50));
}

TEST_F(EngineTest, JobsGatherWhileTheDeviceIsBusyAndOverflowIsRefused) {
  options_.batching.max_queue_size = 2;
  Add();
  StartReady();
  Answer alone = Occupy(0);
  Answer second = Submit();
  Answer third = Submit();
  EXPECT_TRUE(engine_->IsFullFor({}));
  EXPECT_EQ(ReasonOf(Submit().get().status()), kOverloaded);
  devices_[0]->may_finish.release(2);
  EXPECT_EQ(Must(alone.get()).report.batch_size, 1);
  EXPECT_EQ(Must(second.get()).report.batch_size, 2);
  EXPECT_EQ(Must(third.get()).report.batch_size, 2);
}

TEST_F(EngineTest, WorkGoesToTheIdleDeviceThatCanRunIt) {
  Add({.has_float64 = false});
  Add();
  StartReady();
  devices_[1]->may_finish.release(2);
  const auto needs_float64 = [](engine::PlanBuilder& plan) {
    return plan.device().has_float64 ? absl::OkStatus() : absl::FailedPreconditionError("float64");
  };
  EXPECT_EQ(Must(Submit({needs_float64}).get()).report.device, "1");
  Occupy(0, {.planner = PlanNothing, .device = devices_[0]});
  EXPECT_EQ(Must(Submit().get()).report.device, "1");
}

TEST_F(EngineTest, AFastDeviceGetsWorkUntilItsBacklogOutweighsItsSpeed) {
  Add();
  Add({.compute_units = 4});
  StartReady();
  const engine::Job job{Taking(absl::Milliseconds(10))};
  Occupy(1, job);
  for (int more = 0; more < 2; ++more) Submit(job);
  EXPECT_EQ(engine_->workers()[1]->stats().waiting, 2);
  Occupy(0, job);
}

TEST_F(EngineTest, ShortJobsPassLongOnesWhichStopWhenCancelled) {
  Add();
  StartReady();
  std::atomic<bool> cancelled = false;
  const engine::Planner huge = Taking(absl::Seconds(9));
  Answer running =
      Occupy(0, {.planner = huge, .context = {.is_cancelled = [&] { return cancelled.load(); }}});
  Answer expiring =
      Submit({.planner = huge,
              .context = {.deadline = engine::Clock::now() + std::chrono::milliseconds(20)}});
  devices_[0]->may_finish.release();
  EXPECT_TRUE(Submit().get().ok());
  EXPECT_TRUE(Fails(expiring.get().status(), absl::StatusCode::kDeadlineExceeded, "in the queue"));
  cancelled = true;
  EXPECT_TRUE(Fails(running.get().status(), absl::StatusCode::kCancelled, "on the device"));
}

TEST_F(EngineTest, TooMuchWorkIsRefusedUnlessSomeDeviceIsFastEnough) {
  options_.limits.max_compute_time = absl::Milliseconds(5);
  Add();
  Add({.compute_units = 2}).may_finish.release();
  Start();
  state_changes_.acquire();
  FinishCheck(0);
  devices_[1]->may_finish.release();
  EXPECT_EQ(Must(Submit({Taking(absl::Milliseconds(8))}).get()).report.device, "1");
  EXPECT_TRUE(Fails(Submit({Taking(absl::Milliseconds(11))}).get().status(),
                    absl::StatusCode::kResourceExhausted, "max_compute_time is 5ms"));
}

TEST_F(EngineTest, ALostDeviceAnswersItsJobsAndReturnsAfterItsCheck) {
  FakeDevice& device = Add();
  StartReady();
  const auto kept = std::make_shared<const engine::ResidentBlock>(engine::ResidentBlock{&device});
  Answer running = Occupy(0);
  Answer waiting = Submit();
  Lose(0, std::move(running));
  EXPECT_EQ(ReasonOf(waiting.get().status()), kNotReady);
  device.started.acquire();
  EXPECT_EQ(engine_->state(), DeviceState::kRebuilding);
  FinishCheck(0);
  device.may_finish.release();
  EXPECT_TRUE(Submit().get().ok());

  const auto use_kept = [&](engine::PlanBuilder& plan) {
    plan.Use({{}, kept});
    return absl::OkStatus();
  };
  EXPECT_EQ(ReasonOf(Submit({use_kept}).get().status()), kDeviceLost);
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
}

TEST_F(EngineTest, OthersServeWhileADeviceIsRebuiltUntilItIsGivenUp) {
  Add().beyond_repair = true;
  Add();
  StartReady();
  Lose(0, Occupy(0, {.planner = PlanNothing, .device = devices_[0]}));
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
  devices_[1]->may_finish.release();
  EXPECT_EQ(Must(Submit().get()).report.device, "1");
  alarms_.acquire();
  EXPECT_EQ(devices_[0]->rebuilds, options_.recovery.rebuild_attempts);
}

TEST_F(EngineTest, TheWatchdogReportsABatchThatNeverEnds) {
  options_.recovery.hang_timeout = absl::Milliseconds(10);
  Add();
  Start();
  EXPECT_TRUE(alarms_.try_acquire_for(std::chrono::minutes(1)));
}

TEST_F(EngineTest, StoppingFinishesTheRunningBatchAndRefusesTheRest) {
  Add();
  StartReady();
  Answer running = Occupy(0);
  Answer waiting = Submit();
  const std::jthread stopper([this] { engine_->Stop(); });
  EXPECT_EQ(ReasonOf(waiting.get().status()), kShuttingDown);
  devices_[0]->may_finish.release();
  EXPECT_TRUE(running.get().ok());
}

}  // namespace
}  // namespace ocula::test
