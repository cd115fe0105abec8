// The batcher among several callers, on a fake clock and a device that does one thing at a time.
#include <deque>
#include <map>

#include "engine/schedule/batcher.h"
#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::Batcher;
using engine::Clock;
using enum engine::JobLength;

constexpr int kSlice = 10;  // All times are in milliseconds.
constexpr int64_t kDeviceShare = 1000;
constexpr Caller kGreedy{1}, kOther{2};

class Simulation {
 public:
  engine::PlannedJob Job(Caller caller, int work, int64_t bytes = 1) const {
    return {{.context = {caller}}, {.workspace_bytes = bytes}, now(), absl::Milliseconds(work)};
  }

  void Submit(Caller caller, int work, int count = 1, int64_t bytes = 1) {
    for (int i = 0; i < count; ++i) batcher.Add(Job(caller, work, bytes), now());
  }

  void Run(int time) {
    for (int i = 0; i < time; ++i) Tick();
  }

  // How long a new job of a caller that has no other takes.
  int TimeOf(Caller caller, int work, int64_t bytes = 1) {
    Submit(caller, work, 1, bytes);
    const int start = time_, goal = served[caller.id] + work;
    while (served[caller.id] < goal && time_ < start + 100'000) Tick();
    return time_ - start;
  }

  Batcher batcher{{.slice_time = absl::Milliseconds(kSlice)}, kDeviceShare};
  std::map<uint64_t, int> served;

 private:
  struct Started {
    Batcher::Ticket ticket = 0;
    bool is_long = false;
    std::deque<uint64_t> work;  // A caller for each millisecond.
    int left_of_slice = 0;
  };

  Clock::time_point now() const { return Clock::time_point(std::chrono::milliseconds(time_)); }

  void StartWhatMay() {
    for (const engine::JobLength length : {kShort, kLong}) {
      while (batcher.CanTake(length)) {
        const Batcher::Taken taken = batcher.Take(length, now());
        Started started{taken.ticket, length == kLong};
        for (const engine::PlannedJob& job : taken.batch)
          started.work.insert(started.work.end(), absl::ToInt64Milliseconds(job.estimate),
                              job.caller().id);
        if (started.is_long) batcher.Pause(started.ticket, now());
        (started.is_long ? paused_ : on_device_).push_back(std::move(started));
      }
    }
    std::erase_if(paused_, [&](Started& each) {
      if (!batcher.MayResume(each.ticket)) return false;
      batcher.Resume(each.ticket, now());
      each.left_of_slice = kSlice / 2;  // Two that overlap each get half of the device.
      on_device_.push_back(std::move(each));
      return true;
    });
  }

  void Tick() {
    StartWhatMay();
    ++time_;
    if (on_device_.empty()) return;
    Started& first = on_device_.front();
    ++served[first.work.front()];
    first.work.pop_front();
    if (first.work.empty()) {
      batcher.Finish(first.ticket, now());
    } else if (first.is_long && --first.left_of_slice == 0) {
      batcher.Pause(first.ticket, now());
      paused_.push_back(std::move(first));
    } else {
      return;
    }
    on_device_.pop_front();
  }

  int time_ = 0;
  std::deque<Started> on_device_;
  std::deque<Started> paused_;
};

TEST(Fairness, ALoneCallerLeavesTheDeviceNoIdleMoment) {
  Simulation device;
  device.Submit(kGreedy, 100, 5);
  device.Submit(kGreedy, 3, 100);
  device.Run(800);
  EXPECT_EQ(device.served[kGreedy.id], 800);
}

TEST(Fairness, AnothersJobTakesTwiceItsTimeAndFourSlicesAtMost) {
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    Simulation device;
    const int greedy_work = random.Pick({1, 7, 20, 21, 400, 30'000});
    device.Submit(kGreedy, greedy_work, greedy_work < 100 ? 900 : 20, random.Pick({1, 400, 1000}));
    device.Run(random.Between(1, 200));
    const int work = random.Pick({1, 15, 25, 100});
    EXPECT_LE(device.TimeOf(kOther, work, random.Pick({1, 300})), 2 * work + 4 * kSlice)
        << work << " behind " << greedy_work;
  }
}

TEST(Fairness, TimeGoesByWeightWhateverTheJobsLengths) {
  for (const auto& [first_work, second_work] : {std::pair(5000, 5000), {4, 5000}, {15, 4}}) {
    Simulation device;
    device.Submit({1, 1}, first_work, 400);
    device.Submit({2, 3}, second_work, 500);
    device.Run(2000);
    EXPECT_NEAR(device.served[1], 500, 4 * kSlice) << first_work << " and " << second_work;
    EXPECT_EQ(device.served[1] + device.served[2], 2000);
  }
}

TEST(Fairness, AStreamOfNewCallersDoesNotStarveALongJob) {
  Simulation device;
  device.Submit(kGreedy, 5000);
  for (uint64_t id = 10; id < 210; ++id) {
    device.Submit({id}, 5);
    device.Run(5);
  }
  EXPECT_GT(device.served[kGreedy.id], 50);
}

TEST(Fairness, CallersShareABatch) {
  Simulation device;
  for (uint64_t id = 1; id <= 8; ++id) device.Submit({id}, 1);
  EXPECT_EQ(device.batcher.Take(kShort, {}).batch.size(), 8);
}

TEST(Fairness, InAFullQueueTheGreediestGivesWayUntilAllAreEven) {
  Simulation device;
  device.Submit(kGreedy, 1, 1024);
  EXPECT_TRUE(device.batcher.IsFullFor(kGreedy));
  int taken = 0;
  for (; !device.batcher.IsFullFor(kOther); ++taken) {
    EXPECT_EQ(device.batcher.MakeRoomFor(kOther).value_or(engine::PlannedJob()).caller(), kGreedy);
    device.Submit(kOther, 1);
  }
  EXPECT_EQ(taken, 512);
  EXPECT_TRUE(device.batcher.IsFullFor(kGreedy));
}

}  // namespace
}  // namespace ocula::test
