#include "engine/schedule/batcher.h"

#include "tests/support/support.h"

namespace ocula::test {
namespace {

using engine::Batcher;
using engine::Clock;
using enum engine::JobLength;

constexpr int64_t kShare = 1000;

// The fake clock. Each job arrives at a second of its own, which then names it.
Clock::time_point At(int second) { return Clock::time_point(std::chrono::seconds(second)); }

engine::PlannedJob Arrival(int second, const std::string& signature, int64_t bytes = 1,
                           engine::Job job = {}) {
  return {std::move(job), {.workspace_bytes = bytes, .signature = signature}, At(second)};
}

using Seconds = std::vector<int64_t>;

Seconds Arrivals(const std::vector<engine::PlannedJob>& jobs) {
  Seconds seconds;
  for (const engine::PlannedJob& job : jobs)
    seconds.push_back((job.arrival - At(0)) / std::chrono::seconds(1));
  return seconds;
}

Seconds RunNext(Batcher& batcher, Clock::time_point now) {
  const Batcher::Taken taken = batcher.Take(kShort, now);
  if (!taken.batch.empty()) batcher.Finish(taken.ticket, now);
  return Arrivals(taken.batch);
}

TEST(Batcher, ALoneJobLeavesTheInstantItArrives) {
  Batcher batcher({}, kShare);
  EXPECT_EQ(RunNext(batcher, At(0)), Seconds{});
  batcher.Add(Arrival(1, "a"), At(0));
  EXPECT_EQ(RunNext(batcher, At(1)), Seconds{1});
  EXPECT_EQ(batcher.size(), 0);
}

TEST(Batcher, CompatibleJobsGatherAndTheOldestGoesFirst) {
  Batcher batcher({}, kShare);
  int second = 0;
  for (const char* signature : {"a", "b", "a", "c", "b", "a"})
    batcher.Add(Arrival(++second, signature), At(0));
  EXPECT_EQ(RunNext(batcher, At(7)), (Seconds{1, 3, 6}));
  batcher.Add(Arrival(8, "a"), At(0));
  EXPECT_EQ(RunNext(batcher, At(9)), (Seconds{2, 5}));
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{4});
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{8});
}

TEST(Batcher, BatchesAreBoundedInCountAndBytes) {
  Batcher batcher({.max_batch_size = 3, .max_batch_bytes = 100}, kShare);
  int second = 0;
  for (const int bytes : {10, 500, 10, 10, 10, 95})
    batcher.Add(Arrival(++second, "a", bytes), At(0));
  EXPECT_EQ(RunNext(batcher, At(9)), (Seconds{1, 3, 4}));
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{2});
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{5});
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{6});
}

TEST(Batcher, LongJobsRunAloneAndShortOnesPassThem) {
  Batcher batcher({.slice_time = absl::Milliseconds(10)}, kShare);
  int second = 0;
  for (const int milliseconds : {21, 500, 500, 8, 8, 8, 4}) {
    engine::PlannedJob job = Arrival(++second, "a");
    job.estimate = absl::Milliseconds(milliseconds);
    batcher.Add(std::move(job), At(9));
  }
  const Batcher::Taken first = batcher.Take(kLong, At(9));
  EXPECT_EQ(Arrivals(first.batch), Seconds{1});
  EXPECT_EQ(Arrivals(batcher.Take(kLong, At(9)).batch), Seconds{2});
  EXPECT_FALSE(batcher.CanTake(kLong));
  EXPECT_EQ(RunNext(batcher, At(9)), (Seconds{4, 5, 7}));
  EXPECT_EQ(RunNext(batcher, At(9)), Seconds{6});
  batcher.Finish(first.ticket, At(9));
  EXPECT_EQ(Arrivals(batcher.Take(kLong, At(9)).batch), Seconds{3});
}

TEST(Batcher, ExpiredAndCancelledJobsNeverRun) {
  Batcher batcher({.max_queue_size = 3}, kShare);
  batcher.Add(Arrival(1, "a", 1, {.context = {.deadline = At(5)}}), At(0));
  batcher.Add(Arrival(2, "b", 1, {.context = {.deadline = At(6)}}), At(0));
  EXPECT_FALSE(batcher.IsFullFor({}));
  batcher.Add(Arrival(3, "b", 1, {.context = {.is_cancelled = [] { return true; }}}), At(0));
  EXPECT_TRUE(batcher.IsFullFor({}));
  const Batcher::Taken taken = batcher.Take(kShort, At(5));
  EXPECT_EQ(Arrivals(taken.batch), Seconds{2});
  EXPECT_EQ(Arrivals(taken.abandoned), (Seconds{1, 3}));
}

}  // namespace
}  // namespace ocula::test
