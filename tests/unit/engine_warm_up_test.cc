// How the engine builds and checks kernels, and what callers get meanwhile.
#include "tests/unit/engine_fixture.h"

namespace ocula::test {
namespace {

TEST_F(EngineTest, IsReadyOnlyWhenEveryDeviceHasPassedItsCheck) {
  Add();
  Add();
  Start();
  EXPECT_EQ(ReasonOf(Submit().get().status()), kNotReady);
  FinishCheck(0);
  EXPECT_EQ(engine_->state(), DeviceState::kStarting);
  FinishCheck(1);
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
}

TEST_F(EngineTest, AJobWaitsForItsOwnFamilysCheckAndNoOther) {
  FakeDevice& device = StartWarmingUp();
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
  EXPECT_EQ(engine_->workers()[0]->stats().waiting, 0);
  Answer held = Submit({Launching("first/kernel")});
  device.may_finish.release();
  EXPECT_TRUE(Occupy(0, {Launching("other/kernel")}).get().ok());

  device.build_may_finish.release(2);
  device.started.acquire();
  EXPECT_EQ(held.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  device.may_finish.release(3);
  EXPECT_TRUE(held.get().ok());
}

TEST_F(EngineTest, AFamilyThatFailsItsCheckServesNothing) {
  FakeDevice& device = StartWarmingUp();
  wrong_answers_ = 2;
  Answer held = Submit({Launching("first/kernel")});
  device.build_may_finish.release(2);
  device.may_finish.release(2);
  EXPECT_EQ(ReasonOf(held.get().status()), kNotReady);
  for (int i = 0; i < 2; ++i) state_changes_.acquire();
  EXPECT_EQ(engine_->state(), DeviceState::kFailed);
}

TEST_F(EngineTest, ADeviceThatIsLostDuringWarmUpKeepsItsKernelsAndReturns) {
  FakeDevice& device = StartWarmingUp();
  device.has_vendor_kernels = true;
  Lose(0, Occupy(0));
  device.build_may_finish.release(4);
  device.may_finish.release(3);
  state_changes_.acquire();
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
  EXPECT_TRUE(device.has_vendor_kernels);
}

TEST(BuildQueue, BuildsForCallersFirstAndKeepsABuilderFreeForThem) {
  const auto plan_of = [](const std::vector<int>& variants) {
    return Must(engine::MakePlan(Launching("file", variants), {}, {}));
  };
  engine::BuildQueue builds(2);
  builds.RequestInBackground(plan_of({1, 2, 3}));
  const engine::ProgramSpec first = builds.Take();
  EXPECT_FALSE(builds.CanTake());
  builds.Request(plan_of({1, 3}));
  const engine::ProgramSpec wanted = builds.Take();
  EXPECT_EQ(wanted.group_size, 3);
  builds.MarkBuilt(first);
  EXPECT_FALSE(builds.CanTake());
  builds.MarkBuilt(wanted);
  EXPECT_EQ(builds.Take().group_size, 2);
  EXPECT_FALSE(builds.CanTake());
}

TEST_F(EngineTest, AWrongAnswerKeepsTheDeviceOut) {
  wrong_answers_ = 1;
  Add();
  Start();
  FinishCheck(0);
  EXPECT_TRUE(Fails(last_failure_, absl::StatusCode::kInternal, "the fake check failed"));
  EXPECT_EQ(engine_->state(), DeviceState::kFailed);
  EXPECT_EQ(ReasonOf(Submit().get().status()), kDeviceLost);
}

TEST_F(EngineTest, AWrongAnswerFromVendorKernelsLeadsToPortableOnes) {
  wrong_answers_ = 1;
  FakeDevice& device = Add();
  device.has_vendor_kernels = true;
  Start();
  device.may_finish.release();
  FinishCheck(0);
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
  EXPECT_FALSE(device.has_vendor_kernels);
}

TEST_F(EngineTest, WarmUpBuildsInParallelAndReportsProgress) {
  FakeDevice& device = Add();
  StartWith(Launching("slow", {1, 2}));
  for (int build = 0; build < 2; ++build) device.build_started.acquire();
  EXPECT_FALSE(device.started.try_acquire());
  device.build_may_finish.release(2);
  FinishCheck(0);
  EXPECT_EQ(engine_->state(), DeviceState::kReady);
  device.may_finish.release();
  EXPECT_TRUE(Submit({Launching("quick")}).get().ok());
  engine_->Stop();
  EXPECT_THAT(progress_, testing::UnorderedElementsAre("1 of 2", "2 of 2"));
}

TEST_F(EngineTest, JobsThatWaitForABuildShareItAndHoldUpNoOthers) {
  options_.batching.max_queue_size = 3;
  FakeDevice& device = Add();
  StartReady();
  device.may_finish.release(100);
  Answer first = AwaitBuild();
  const absl::Time waiting_since = absl::Now();
  Answer second = Submit({Launching("slow")});
  EXPECT_TRUE(Submit({Launching("quick")}).get().ok());
  EXPECT_EQ(engine_->workers()[0]->stats().waiting, 2);
  Submit({Launching("slow")});
  EXPECT_EQ(ReasonOf(Submit().get().status()), kOverloaded);

  const absl::Duration waited = absl::Now() - waiting_since;
  device.build_may_finish.release();
  EXPECT_GE(Must(first.get()).report.compile_time, waited);
  EXPECT_EQ(Must(second.get()).report.batch_size, 3);
  EXPECT_TRUE(Submit({Launching("slow")}).get().ok());
  EXPECT_EQ(device.builds, 2);
}

TEST_F(EngineTest, ABuildOutlivesTheJobsThatGiveUpOnIt) {
  FakeDevice& device = Add();
  StartReady();
  std::atomic<bool> cancelled = false;
  Answer leaving = AwaitBuild({.planner = Launching("slow"),
                               .context = {.is_cancelled = [&] { return cancelled.load(); }}});
  cancelled = true;
  EXPECT_TRUE(Fails(leaving.get().status(), absl::StatusCode::kCancelled, "in the queue"));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      Submit({.planner = Launching("slow"), .context = {.deadline = engine::Clock::now()}})
          .get()
          .status()));
  device.build_may_finish.release();
  device.may_finish.release();
  EXPECT_TRUE(Submit({Launching("slow")}).get().ok());
  EXPECT_EQ(device.builds, 1);
}

TEST_F(EngineTest, AFailedBuildFailsOnlyItsJobsAndIsTriedAgain) {
  FakeDevice& device = Add();
  StartReady();
  device.may_finish.release(100);
  Answer failing = AwaitBuild();
  device.builds_fail = true;
  device.build_may_finish.release();
  EXPECT_TRUE(Fails(failing.get().status(), absl::StatusCode::kInternal, "does not compile"));
  device.builds_fail = false;
  Answer again = AwaitBuild();
  device.build_may_finish.release();
  EXPECT_TRUE(again.get().ok());
  EXPECT_EQ(device.rebuilds, 0);
}

TEST_F(EngineTest, ARebuildRefusesHeldJobsWaitsForBuildsAndForgetsPrograms) {
  FakeDevice& device = Add();
  StartReady();
  Answer held = AwaitBuild();
  Lose(0, Occupy(0));
  EXPECT_EQ(ReasonOf(held.get().status()), kNotReady);
  EXPECT_FALSE(device.started.try_acquire_for(std::chrono::milliseconds(20)));
  device.build_may_finish.release();
  FinishCheck(0);
  AwaitBuild();
  EXPECT_EQ(device.builds, 2);
}

TEST_F(EngineTest, TheWatchdogReportsABuildThatNeverEnds) {
  options_.recovery.hang_timeout = absl::Milliseconds(10);
  Add();
  StartWith(Launching("slow"));
  EXPECT_TRUE(alarms_.try_acquire_for(std::chrono::minutes(1)));
}

TEST_F(EngineTest, StoppingRefusesHeldJobsAtOnce) {
  FakeDevice& device = Add();
  StartReady();
  Answer held = AwaitBuild();
  const std::jthread stopper([this] { engine_->Stop(); });
  EXPECT_EQ(ReasonOf(held.get().status()), kShuttingDown);
  device.build_may_finish.release();
}

}  // namespace
}  // namespace ocula::test
